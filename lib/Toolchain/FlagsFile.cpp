// The file is written for clangd, so most of it is for Clang. A flag reaches
// nvcc only if it is known to mean the same there.
#include "regtrim/Toolchain/FlagsFile.h"

#include "regtrim/Support/Files.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace regtrim {

/// Regular expressions for the name of a flag.
static constexpr StringLiteral
    WithValue =
        "-[IDUx]|-i(system|quote|dirafter|nclude)|-std|-arch|-gencode|"
        "-code|-ccbin|-X[a-z_-]+|-maxrregcount|-rdc|-fmad|-ftz|-prec-.*|"
        "-target|-resource-dir|--sysroot|--(include-path|system-include|"
        "pre-include|(un)?define-macro|std|gpu-.*|generate-code|"
        "maxrregcount|fmad|ftz|prec-.*|(compiler|ptxas)-options|"
        "relocatable-device-code|compiler-bindir)",
    OfNvcc =
        "-[IDU].*|-O[0-3]|-G|-g|-isystem|-include|--?(std|arch|gencode|code|"
        "ccbin|Xcompiler|Xptxas|maxrregcount|rdc|dc|dlto|fmad|ftz|prec-.*|"
        "use_fast_math|expt-.*|extended-lambda|lineinfo|restrict|"
        "extra-device-vectorization|allow-unsupported-compiler)|--("
        "include-path|system-include|pre-include|(un)?define-macro|gpu-.*|"
        "generate-(code|line-info)|(compiler|ptxas)-options|device-(c|debug)|"
        "relocatable-device-code|compiler-bindir)",
    ForParserOnly =
        "-[Wx].*|-w|-c|-pedantic.*|-pthread|-Xclang|-nocuda.*|-nogpu.*|"
        "--(no-)?cuda-.*|--?(target|stdlib|resource-dir)|--gcc-.*|"
        "--driver-mode|-f(PI[CE]|error-limit|syntax-only|"
        "(no-)?(color-)?diagnostics.*|cuda-allow-variadic-functions)";

static bool isIn(StringRef Names, StringRef Name) {
  return Regex(("^(" + Names + ")$").str()).match(Name);
}

std::string findFlagsFile(StringRef Path) {
  const std::string Start = realPath(Path);
  for (StringRef Up = Start; !Up.empty(); Up = sys::path::parent_path(Up))
    if (std::string File = resolveIn(Up, FlagsFileName);
        sys::fs::is_regular_file(File))
      return File;
  return "";
}

/// The name and the value of a flag, however the two are joined.
static std::pair<StringRef, StringRef> splitFlag(StringRef Line) {
  for (const StringRef Name :
       {"-I", "-D", "-U", "-isystem", "-iquote", "-idirafter", "-include"})
    if (StringRef Value = Line; Value.consume_front(Name) && Value != "-pch")
      return {Name, Value.ltrim("= ")};
  const size_t End = Line.find_first_of("= ");
  return {Line.take_front(End), Line.substr(End).ltrim("= ")};
}

static void translate(StringRef Name, StringRef Value, TranslatedFlags &Into) {
  std::vector<std::string> &Words = Into.ForNvcc;
  if (Name == "--cuda-gpu-arch" || Name == "--offload-arch") {
    for (const StringRef Arch : split(Value, ','))
      append_values(
          Words, "-gencode",
          formatv("arch=compute_{0},code={1}", Arch.split('_').second, Arch)
              .str());
  } else if (Name == "-iquote" || Name == "-idirafter") {
    append_values(Words, Name == "-iquote" ? "-I" : "-isystem", Value.str());
  } else if (Name == "-fgpu-rdc") {
    Words.emplace_back("-rdc=true");
  } else if (Name.ltrim('-') == "std" && Value.contains("++")) {
    append_values(Words, "-std", "c++" + Value.split("++").second.str());
  } else if (Name == "-D" &&
             (Value.starts_with("__CUDA") || Value.starts_with("__NVCC"))) {
    // It makes clangd see device code. nvcc sets these itself.
  } else if (isIn(OfNvcc, Name)) {
    Words.push_back(Name.str());
    if (!Value.empty())
      Words.push_back(Value.str());
  } else if (!isIn(ForParserOnly, Name)) {
    Into.LeftOut.push_back(Name.str());
  }
}

TranslatedFlags translateFlagsFile(StringRef Text) {
  std::vector<StringRef> Lines;
  for (const StringRef Line : split(withoutByteOrderMark(Text), '\n'))
    if (!Line.trim().empty() && !Line.trim().starts_with("#"))
      Lines.push_back(Line.trim());
  TranslatedFlags Result;
  for (ArrayRef Rest = Lines; !Rest.empty();) {
    auto [Name, Value] = splitFlag(Rest.consume_front());
    if (Value.empty() && !Rest.empty() && isIn(WithValue, Name))
      Value = Rest.consume_front();
    translate(Name, Value, Result);
  }
  return Result;
}

} // namespace regtrim
