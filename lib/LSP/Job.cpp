#include "Job.h"

#include "regtrim/Support/Archive.h"
#include "llvm/Support/Base64.h"

using namespace llvm;

namespace regtrim {

REGTRIM_FIELDS(KernelChoice, Paths, Patterns)
REGTRIM_FIELDS(SurveyedFunction, Id, Name, FirstLine, LastLine, IsKernel,
               Kernels)
REGTRIM_FIELDS(Job, Is, File, OpenTexts, PrecompiledDirectory, Includers,
               Functions)
REGTRIM_FIELDS(Remark, Line, Text)
REGTRIM_FIELDS(Fault, Line, Word, Level, Code, Message)
REGTRIM_FIELDS(Overview, Lenses, Hovers, Faults, Functions, MainFiles, Inputs,
               ProjectInputs, IsWhole, HasFailed)
REGTRIM_FIELDS(Hint, Line, Label, Tooltip)
REGTRIM_FIELDS(LivePicture, Hints, Hovers)
REGTRIM_FIELDS(FileChange, File, Before, After)
REGTRIM_FIELDS(Offer, Title, Summary, Refusal, Changes)
REGTRIM_FIELDS(Update, Activity, Figures, Live, Patch, Failure, IsLast)

std::string encode(const Job &Work) { return archive(Work); }

std::optional<Job> decodeJob(StringRef Bytes) { return unarchive<Job>(Bytes); }

std::string encode(const Update &News) { return encodeBase64(archive(News)); }

std::optional<Update> decodeUpdate(StringRef Line) {
  std::vector<char> Bytes;
  if (errorToBool(decodeBase64(Line, Bytes)))
    return std::nullopt;
  return unarchive<Update>({Bytes.data(), Bytes.size()});
}

} // namespace regtrim
