// Recognises the files that no output may replace.
#include "OutputFiles.h"

#include "regtrim/Core/Config.h"
#include "regtrim/Gate/Baseline.h"
#include "regtrim/Recording/Manifest.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

static bool isNamedLikeSource(StringRef File) {
  return is_contained({".cu", ".cuh", ".h", ".hh", ".hpp", ".hxx", ".c", ".cc",
                       ".cpp", ".cxx", ".inc", ".inl", ".ipp", ".tcc", ".hip",
                       ".def", ".rsp"},
                      sys::path::extension(File).lower());
}

/// A recording is its manifest, and the folder `data` beside that.
static bool isInRecording(StringRef File) {
  const StringRef Folder = sys::path::parent_path(File);
  return sys::path::filename(File) == "regtrim-recording.json" ||
         (sys::path::filename(Folder) == "data" &&
          hasManifest(sys::path::parent_path(Folder).str()));
}

/// What is known of \p Output without a run, which may break off before it
/// finds its inputs, and still writes its outputs. Empty if it may be written.
static StringRef whyKept(StringRef Output, OutputKind Kind) {
  const std::string File = destinationOf(Output);
  const StringRef Names[] = {sys::path::filename(Output),
                             sys::path::filename(File)};
  auto IsNamed = [&](StringRef Name) { return is_contained(Names, Name); };
  if (IsNamed(ConfigFileName) || IsNamed(".clang-format"))
    return "which holds settings";
  if (IsNamed("compile_commands.json"))
    return "which is a compilation database";
  if (isInRecording(File))
    return "which is part of a recording";
  const bool Exists = sys::fs::is_regular_file(File);
  if (IsNamed(BaselineFileName) ||
      (Exists && isBaseline(expectedToOptional(readFile(File)).value_or(""))))
    return "which is a baseline";
  if (Exists && Kind == OutputKind::Report && any_of(Names, isNamedLikeSource))
    return "which is a source file";
  return "";
}

Error checkOutputs(ArrayRef<std::string> Outputs, OutputKind Kind,
                   std::vector<std::string> Inputs, const Options &Common) {
  append_values(Inputs, Common.Database, Common.NvccPath);
  for (const auto [Number, Output] : enumerate(Outputs)) {
    if (Output.empty() || Output == "-")
      continue;
    auto IsReplaced = [&](StringRef Other) {
      return wouldReplace(Output, Other);
    };
    if (any_of(Inputs, IsReplaced))
      return make_error<RefusedOutput>(Output, "which this run reads");
    if (any_of(Outputs.take_front(Number), IsReplaced))
      return make_error<RefusedOutput>(Output, "which is another output");
    if (const StringRef Why = whyKept(Output, Kind); !Why.empty())
      return make_error<RefusedOutput>(Output, Why);
  }
  return Error::success();
}

} // namespace regtrim
