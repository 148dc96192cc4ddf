#include "regtrim/Toolchain/Unit.h"

#include "regtrim/Support/Files.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim {

std::vector<std::string> parseDependencies(StringRef Rule) {
  std::vector<std::string> Files(1);
  for (StringRef Rest = Rule.split(": ").second; !Rest.empty();) {
    if (Rest.consume_front("\\\n") || Rest.consume_front("\n") ||
        Rest.consume_front(" ")) {
      if (!Files.back().empty())
        Files.emplace_back();
      continue;
    }
    if (Rest.starts_with("\\ ") || Rest.starts_with("\\#") ||
        Rest.starts_with("$$"))
      Rest = Rest.drop_front();
    const StringRef Plain = Rest.take_front(Rest.find_first_of("\\\n $", 1));
    Files.back() += Plain;
    Rest = Rest.drop_front(Plain.size());
  }
  erase(Files, "");
  return Files;
}

Unit Unit::withFlags(ArrayRef<std::string> Flags) const {
  Unit Changed = *this;
  append_range(Changed.ExtraFlags, Compiler.translate(Flags));
  Changed.Fingerprint = Digest().add(Fingerprint).add(join(Flags, "\n")).hex();
  return Changed;
}

Expected<std::string> Unit::read(const std::string &Path) const {
  const auto Found = Unsaved.find(Path);
  return Found == Unsaved.end() ? readFile(Path) : Found->second;
}

bool Unit::isUnchanged() const {
  Digest Now;
  for (const std::string &Path : UserFiles)
    Now.add(
        Digest().add(expectedToOptional(readFile(Path)).value_or("")).hex());
  return Now.hex() == UserContents;
}

} // namespace regtrim
