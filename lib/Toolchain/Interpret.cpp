// Finds the compiler and the flags in an entry of a compilation database.
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Toolchain/Database.h"
#include "regtrim/Toolchain/Nvcc.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace regtrim {
namespace {

using Language = CommandMeaning::Language;

ArrayRef<std::string> withoutLaunchers(ArrayRef<std::string> Words) {
  while (Words.size() > 1 &&
         is_contained({"ccache", "sccache", "buildcache", "distcc", "icecc"},
                      sys::path::filename(Words.front())))
    Words.consume_front();
  return Words;
}

/// Empty if there is no such program.
std::string locate(StringRef Program, StringRef Directory) {
  if (!Program.contains('/')) {
    const auto Found = sys::findProgramByName(Program);
    return Found ? resolveIn("", *Found) : "";
  }
  const std::string Path = resolveIn(Directory, Program);
  return sys::fs::can_execute(Path) ? Path : "";
}

Language languageOf(StringRef File, StringRef Stated) {
  const std::string Extension = sys::path::extension(File).lower();
  if (Stated.empty() ? Extension == ".cu" : Stated == "cu" || Stated == "cuda")
    return Language::Cuda;
  const bool IsHost =
      Stated.empty()
          ? is_contained({".c", ".cc", ".cpp", ".cxx", ".c++", ".hip"},
                         Extension)
          : Stated.starts_with("c") || Stated == "hip";
  return IsHost ? Language::Host : Language::Other;
}

struct Interpreter {
  const CompileCommand &Command;
  StringRef NvccPath;
  ToolAnswers &Tools;

  CommandMeaning notCuda(Language Is, CompileFlags Flags) const {
    return {Is, {.Flags = std::move(Flags), .Directory = Command.Directory}};
  }

  Expected<CommandMeaning> asNvcc(ArrayRef<std::string> Words,
                                  bool AlwaysCuda = false) const {
    auto Flags = parseNvccCommand(Words.drop_front(), Command.Directory);
    if (!Flags)
      return Flags.takeError();
    Flags->dropInputs(Command.File, Command.Directory);
    if (const Language Is = languageOf(Command.File, Flags->Language);
        Is != Language::Cuda && !AlwaysCuda)
      return notCuda(Is, std::move(*Flags));
    const std::string Path = NvccPath.empty()
                                 ? locate(Words.front(), Command.Directory)
                                 : NvccPath.str();
    if (Path.empty())
      return failure("cannot find its compiler '{0}': name one with --nvcc",
                     Words.front());
    auto Compiler = findNvcc(Path, Tools);
    if (!Compiler)
      return Compiler.takeError();
    Compiler->Flags = std::move(*Flags);
    Compiler->Directory = Command.Directory;
    return CommandMeaning{Language::Cuda, std::move(*Compiler)};
  }

  /// Kokkos's wrapper takes a host compiler's flags, compiles C++ as CUDA, and
  /// prints its nvcc command under --show.
  Expected<CommandMeaning> asWrapper(ArrayRef<std::string> Words) const {
    std::vector<std::string> Query = {locate(Words.front(), Command.Directory)};
    if (Query.front().empty())
      return failure("cannot find its compiler '{0}'", Words.front());
    // One that does not know --show must still write nothing.
    append_values(Query, "--show", "--dryrun");
    append_range(Query, Words.drop_front());
    auto Shown = Tools.ask(Query, Command.Directory);
    if (!Shown)
      return Shown.takeError();
    const StringRef Output = StringRef(Shown->Output).trim();
    // Warnings come before it, and a second command for dependencies after.
    const std::vector<std::string> Inner =
        splitWords(Output.substr(Output.rfind('\n') + 1).split(" && ").first);
    if (!Shown->Succeeded || Inner.empty())
      return asNvcc(Words, /*AlwaysCuda=*/languageOf(Command.File, "") ==
                                   Language::Host &&
                               sys::path::extension(Command.File) != ".c");
    const ArrayRef<std::string> Real = withoutLaunchers(Inner);
    return sys::path::filename(Real.front()) == "nvcc" ? asNvcc(Real)
                                                       : asOther(Real);
  }

  Expected<CommandMeaning> asOther(ArrayRef<std::string> Words) const {
    if (languageOf(Command.File, "") == Language::Other &&
        !is_contained(Words, "-x"))
      return notCuda(Language::Other, {});
    std::vector<std::string> Arguments = Words.drop_front();
    // CMake names a module map in each C++ command, and writes it only later.
    erase_if(Arguments, [](StringRef Word) {
      return Word.starts_with("@") && Word.ends_with(".modmap");
    });
    auto Flags = parseClangFlags(Arguments, Command.Directory);
    if (!Flags)
      return Flags.takeError();
    // Bear also records what nvcc itself runs.
    if (is_contained(Flags->Common, "-D__NVCC__") ||
        sys::path::filename(Command.File).starts_with("tmpxft_"))
      return notCuda(Language::Other, {});
    if (const Language Is = languageOf(Command.File, Flags->Language);
        Is != Language::Cuda)
      return notCuda(Is, std::move(*Flags));

    const std::string Path = locate(Words.front(), Command.Directory);
    if (Path.empty())
      return failure("cannot find its compiler '{0}'", Words.front());
    auto Banner = Tools.ask({Path, "--version"});
    if (!Banner)
      return Banner.takeError();
    if (!toolkitVersionIn(Banner->Output).empty())
      return asNvcc(Words);
    Flags->dropInputs(Command.File, Command.Directory);
    auto Compiler =
        describeClang(Path, std::move(*Flags), Command.Directory, Tools);
    if (!Compiler)
      return Compiler.takeError();
    return CommandMeaning{Language::Cuda, std::move(*Compiler)};
  }
};

} // namespace

Expected<CommandMeaning> interpret(const CompileCommand &Command,
                                   StringRef NvccPath, ToolAnswers &Tools) {
  assert(!Command.Arguments.empty() && "readDatabase refuses an empty command");
  const ArrayRef<std::string> Words = withoutLaunchers(Command.Arguments);
  const StringRef Program = sys::path::filename(Words.front());
  const Interpreter Reader = {Command, NvccPath, Tools};
  if (Program.starts_with("nvcc_wrapper"))
    return Reader.asWrapper(Words);
  return Program == "nvcc" ? Reader.asNvcc(Words) : Reader.asOther(Words);
}

} // namespace regtrim
