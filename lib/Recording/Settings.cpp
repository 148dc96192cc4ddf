// Encodes the recorder's settings, and matches kernels with their patterns.
#include "JsonFields.h"
#include "regtrim/Recording/Assemble.h"

#include <algorithm>
#include <cxxabi.h>
#include <fnmatch.h>
#include <sstream>

namespace regtrim {

REGTRIM_JSON_FIELDS(RecorderSettings, Parts, CuptiPath, KernelPatterns,
                    LeastShare, MostBytes)

std::string RecorderSettings::encode() const { return toLine(*this); }

RecorderSettings RecorderSettings::decode(const std::string &Text) {
  return nlohmann::json::parse(Text);
}

/// \p Name without the bracketed part that it ends in, if any.
static std::string withoutLast(std::string Name, char Open, char Close) {
  for (int Depth = 0; !Name.empty() && (Depth || Name.back() == Close);) {
    Depth += (Name.back() == Close) - (Name.back() == Open);
    Name.pop_back();
    if (!Depth)
      break;
  }
  return Name;
}

/// The function in which the first lambda of \p Instance is written, or empty.
static std::string functionAroundLambda(const std::string &Instance) {
  const size_t Lambda = Instance.find("::{lambda");
  if (Lambda == std::string::npos)
    return "";
  const std::string Name = withoutLast(
      withoutLast(Instance.substr(0, Instance.rfind(')', Lambda) + 1), '(',
                  ')'),
      '<', '>');
  return Name.substr(Name.find_last_of(" <:") + 1);
}

bool RecorderSettings::selects(const std::string &Symbol) const {
  // Under -rdc a file-local kernel's symbol has a prefix.
  const size_t Start =
      Symbol.starts_with("__nv_static_") ? Symbol.find("__Z") + 1 : 0;
  char *Demangled = Symbol.compare(Start, 2, "_Z") == 0
                        ? abi::__cxa_demangle(Symbol.c_str() + Start, nullptr,
                                              nullptr, nullptr)
                        : nullptr;
  std::string Instance = withoutLast(Demangled ? Demangled : Symbol, '(', ')');
  std::free(Demangled);
  if (Instance.starts_with("void "))
    Instance.erase(0, Instance.find(' ') + 1);
  const std::string Qualified = withoutLast(Instance, '<', '>');
  const std::string Bare = Qualified.substr(Qualified.rfind(':') + 1);
  for (const std::string &Pattern : KernelPatterns)
    for (const std::string &Name :
         {Bare, Qualified, Instance, Symbol, functionAroundLambda(Instance)})
      if (!Name.empty() && fnmatch(Pattern.c_str(), Name.c_str(), 0) == 0)
        return true;
  return KernelPatterns.empty();
}

std::string RecorderSettings::whyMinor() const {
  std::ostringstream Text;
  Text << "it takes under " << 100 * LeastShare
       << "% of the GPU time (see --min-share)";
  return Text.str();
}

std::string RecorderSettings::whyTooLarge() const {
  return "the recording would pass its limit of " + std::to_string(MostBytes) +
         " bytes (see --max-size)";
}

} // namespace regtrim
