// Tells whether the texts that a result rests on have changed.
#include "Documents.h"

#include "regtrim/LSP/Positions.h"
#include "regtrim/Support/Cache.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Toolchain/Database.h"
#include "regtrim/Toolchain/FlagsFile.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regtrim {

bool Document::hasDeviceCode() const {
  const StringRef Contents = Text;
  return IsCuda || Spelled.ends_with(".cu") || Spelled.ends_with(".cuh") ||
         Contents.contains("__global__") || Contents.contains("__device__");
}

const FunctionInFile *Document::functionAt(unsigned Line) const {
  for (const FunctionInFile &Each : reverse(Figures.Functions))
    if (Each.FirstLine <= Line && Line <= Each.LastLine)
      return &Each;
  return nullptr;
}

void Document::replaceText(std::string New) {
  const LineShift Shift(Text, New);
  for (LineText &Each : Figures.Lenses)
    Each.Line = Shift(Each.Line);
  for (FunctionInFile &Each : Figures.Functions) {
    Each.FirstLine = Shift(Each.FirstLine);
    Each.LastLine = Shift(Each.LastLine);
  }
  Text = std::move(New);
  Touched = Clock::now();
}

Document *Documents::find(StringRef Uri) {
  const auto Found = Open.find(std::string_view(Uri));
  return Found == Open.end() ? nullptr : &Found->second;
}

const Document *Documents::holderOf(const std::string &Path,
                                    const Document &Asker) const {
  if (Asker.Path == Path)
    return &Asker;
  const Document *Latest = nullptr;
  for (const Document &Each : make_second_range(Open))
    if (Each.Path == Path && (!Latest || Each.Touched > Latest->Touched))
      Latest = &Each;
  return Latest;
}

Sources Documents::openTexts(const Document &Asker) const {
  Sources Texts;
  for (const Document &Each : make_second_range(Open))
    if (!Each.Path.empty())
      Texts.try_emplace(Each.Path, holderOf(Each.Path, Asker)->Text);
  return Texts;
}

std::string Documents::hashOf(const std::string &Path, const Document &Asker) {
  if (const Document *Holder = holderOf(Path, Asker))
    return Digest().add(Holder->Text).hex();
  auto &[Stamp, Hash] = Saved[Path];
  if (std::string Now = stampOf(Path); Now != Stamp) {
    Stamp = std::move(Now);
    const auto Text = expectedToOptional(readFile(Path));
    Hash = Text ? Digest().add(*Text).hex() : "";
  }
  return Hash;
}

bool Documents::areUnchanged(const FileHashes &Read, const Document &Asker) {
  return all_of(Read, [&](const auto &Entry) {
    return hashOf(Entry.first, Asker) == Entry.second;
  });
}

std::string stampOfSettings(StringRef Path, StringRef Database) {
  std::string Stamps = stampOf(
      Database.empty() ? findDatabase(Path)
                       : expectedToOptional(databaseAt(Database)).value_or(""));
  for (StringRef Up = sys::path::parent_path(Path); !Up.empty();
       Up = sys::path::parent_path(Up))
    Stamps += stampOf(resolveIn(Up, ConfigFileName)) +
              stampOf(resolveIn(Up, FlagsFileName));
  return Stamps;
}

} // namespace regtrim
