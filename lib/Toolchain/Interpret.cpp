// Finds the compiler and the flags in an entry of a compilation database.
#include "Launchers.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"

#include "regtrim/Toolchain/Nvcc.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace regtrim {
namespace {

using Language = CommandMeaning::Language;

/// Empty if there is no such program.
std::string locate(StringRef Program, const Invocation &Run) {
  if (Program.contains('/')) {
    const std::string Path = resolveIn(Run.Directory, Program);
    return sys::fs::can_execute(Path) ? Path : "";
  }
  SmallVector<StringRef> Folders;
  if (Run.Environment.contains("PATH"))
    SplitString(Run.Environment.at("PATH"), Folders, ":");
  const auto Found = sys::findProgramByName(Program, Folders);
  return Found ? resolveIn("", *Found) : "";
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

/// OptiX takes PTX as well as its own IR. Such PTX calls into the driver, and
/// its entry points have these prefixes.
bool isOptixProgram(StringRef File, const CompileFlags &Flags) {
  if (Flags.Makes != CompileFlags::Product::Ptx)
    return Flags.Makes == CompileFlags::Product::OptixIr;
  return Regex("__(raygen|closesthit|anyhit|miss|intersection|exception|"
               "(direct|continuation)_callable)__|OPTIX_[A-Z_]+_PROGRAM")
      .match(expectedToOptional(readFile(File)).value_or(""));
}

/// A build also copies, formats and embeds its sources, and Ninja lists all of
/// those commands.
bool isCompile(ArrayRef<std::string> Words) {
  return Regex(R"(nvcc|(clang|\+\+|cc|CC|cxx)(-[0-9.]+)?$)")
             .match(sys::path::filename(Words.front())) ||
         any_of(Words, [](StringRef Word) {
           return Word == "-c" || sys::path::filename(Word) == "nvcc";
         });
}

bool saysCuda(ArrayRef<std::string> Words) {
  return any_of(Words, [](StringRef Word) {
    return is_contained({"cu", "cuda", "-xcuda", "-x=cu", "--x=cu"}, Word);
  });
}

/// CMake leaves Kokkos's launcher out of the database, so the entry names the
/// host compiler, with flags that only nvcc takes.
bool isRedirectedByKokkos(ArrayRef<std::string> Words) {
  return is_contained(Words, "-DKOKKOS_DEPENDENCE") &&
         any_of(Words,
                [](StringRef Word) { return Word.starts_with("-arch=sm_"); });
}

/// The wrapper of the Kokkos, installed or as source, that \p Run includes.
Expected<std::string> findKokkosWrapper(const Invocation &Run) {
  auto Flags = parseClangFlags(ArrayRef(Run.Words).drop_front(), Run.Directory);
  if (!Flags)
    return Flags.takeError();
  for (const IncludeDirectory &Each : Flags->includeDirectories(Run.Directory))
    if (sys::fs::exists(Each.Path + "/Kokkos_Core.hpp"))
      for (const char *Relative :
           {"../bin/nvcc_wrapper", "../../bin/nvcc_wrapper"})
        if (const std::string Path = resolveIn(Each.Path, Relative);
            sys::fs::can_execute(Path))
          return Path;
  return failure("Kokkos compiles it with nvcc_wrapper, which is not beside "
                 "Kokkos's headers: configure with "
                 "-DCMAKE_CXX_COMPILER=/path/to/nvcc_wrapper");
}

struct Interpreter {
  StringRef File;
  const Invocation &Run;
  StringRef NvccPath;
  ToolAnswers &Tools;

  CommandMeaning notCuda(Language Is, CompileFlags Flags) const {
    return {Is, {.Flags = std::move(Flags), .Directory = Run.Directory}};
  }

  Expected<CommandMeaning> asNvcc(ArrayRef<std::string> Words,
                                  bool AlwaysCuda = false) const {
    auto Flags =
        parseNvccCommand(Words.drop_front(), Run.Directory, Run.Environment);
    if (!Flags)
      return Flags.takeError();
    Flags->dropInputs(File, Run.Directory);
    if (const Language Is = languageOf(File, Flags->Language);
        Is != Language::Cuda && !AlwaysCuda)
      return notCuda(Is, std::move(*Flags));
    if (isOptixProgram(File, *Flags))
      return notCuda(Language::Optix, std::move(*Flags));
    const std::string Path =
        NvccPath.empty() ? locate(Words.front(), Run) : NvccPath.str();
    if (Path.empty())
      return failure("cannot find its compiler '{0}': name one with --nvcc",
                     Words.front());
    auto Compiler = findNvcc(Path, Tools);
    if (!Compiler)
      return Compiler.takeError();
    Compiler->Flags = std::move(*Flags);
    Compiler->Directory = Run.Directory;
    Compiler->Environment = Run.Environment;
    return CommandMeaning{Language::Cuda, std::move(*Compiler)};
  }

  /// Kokkos's wrapper takes a host compiler's flags, compiles C++ as CUDA, and
  /// prints its nvcc command under --show.
  Expected<CommandMeaning> asWrapper(ArrayRef<std::string> Words,
                                     StringRef HostCompiler) const {
    std::vector<std::string> Query = {locate(Words.front(), Run)};
    if (Query.front().empty())
      return failure("cannot find its compiler '{0}'", Words.front());
    // One that does not know --show must still write nothing.
    append_values(Query, "--show", "--dryrun");
    append_range(Query, Words.drop_front());
    if (!HostCompiler.empty() && !is_contained(Words, "-ccbin"))
      append_values(Query, "-ccbin", HostCompiler.str());
    auto Shown = Tools.ask(Query, Run.Directory);
    if (!Shown)
      return Shown.takeError();
    const StringRef Output = StringRef(Shown->Output).trim();
    // Warnings come before it, and a second command for dependencies after.
    // The wrapper splits it only at spaces, so nvcc gets its backslashes.
    SmallVector<StringRef> Shell;
    SplitString(Output.substr(Output.rfind('\n') + 1), Shell);
    const std::vector<Invocation> Inner = invocationsIn(
        std::vector<std::string>(Shell.begin(), Shell.end()), Run.Directory);
    if (!Shown->Succeeded || Inner.empty())
      return asNvcc(Words,
                    /*AlwaysCuda=*/languageOf(File, "") == Language::Host &&
                        sys::path::extension(File) != ".c");
    const ArrayRef<std::string> Real = Inner.front().Words;
    return sys::path::filename(Real.front()) == "nvcc" ? asNvcc(Real)
                                                       : asOther(Real);
  }

  Expected<CommandMeaning> asOther(ArrayRef<std::string> Words) const {
    if (languageOf(File, "") == Language::Other && !is_contained(Words, "-x"))
      return notCuda(Language::Other, {});
    std::vector<std::string> Arguments = Words.drop_front();
    // CMake names a module map in each C++ command, and writes it only later.
    erase_if(Arguments, [](StringRef Word) {
      return Word.starts_with("@") && Word.ends_with(".modmap");
    });
    auto Flags = parseClangFlags(Arguments, Run.Directory);
    if (!Flags)
      return Flags.takeError();
    // Bear also records what nvcc itself runs.
    if (is_contained(Flags->Common, "-D__NVCC__") ||
        sys::path::filename(File).starts_with("tmpxft_"))
      return notCuda(Language::Other, {});
    if (const Language Is = languageOf(File, Flags->Language);
        Is != Language::Cuda)
      return notCuda(Is, std::move(*Flags));

    const std::string Path = locate(Words.front(), Run);
    if (Path.empty())
      return failure("cannot find its compiler '{0}'", Words.front());
    auto Banner = Tools.ask({Path, "--version"});
    if (!Banner)
      return Banner.takeError();
    if (!toolkitVersionIn(Banner->Output).empty())
      return asNvcc(Words);
    Flags->dropInputs(File, Run.Directory);
    auto Compiler =
        describeClang(Path, std::move(*Flags), Run.Directory, Tools);
    if (!Compiler)
      return Compiler.takeError();
    Compiler->Environment = Run.Environment;
    return CommandMeaning{Language::Cuda, std::move(*Compiler)};
  }

  /// A database may also give a header the command of a file that includes it.
  bool isAboutFile() const {
    return languageOf(File, "") != Language::Other ||
           any_of(Run.Words, [&](StringRef Word) {
             return sys::path::filename(Word) == sys::path::filename(File);
           });
  }

  Expected<CommandMeaning> read() const {
    const StringRef Program = sys::path::filename(Run.Words.front());
    if (Program.starts_with("nvcc_wrapper")) {
      const auto Host = Run.Environment.find("NVCC_WRAPPER_DEFAULT_COMPILER");
      return asWrapper(Run.Words,
                       Host == Run.Environment.end() ? "" : Host->second);
    }
    if (Program != "nvcc" && languageOf(File, "") == Language::Host &&
        sys::path::extension(File) != ".c" && isRedirectedByKokkos(Run.Words)) {
      auto Wrapper = findKokkosWrapper(Run);
      if (!Wrapper)
        return Wrapper.takeError();
      std::vector<std::string> Words = Run.Words;
      Words.front() = *Wrapper;
      return asWrapper(Words, Run.Words.front());
    }
    auto Meaning = Program == "nvcc" ? asNvcc(Run.Words) : asOther(Run.Words);
    const Language Is = languageOf(File, "");
    if (Meaning || Is == Language::Cuda || saysCuda(Run.Words))
      return Meaning;
    // What is wrong with another language's command is not an error here.
    consumeError(Meaning.takeError());
    return CommandMeaning{.Is = Is,
                          .Compiler = {.Directory = Run.Directory},
                          .HasUnknownFlags = true};
  }
};

} // namespace

Expected<CommandMeaning> interpret(const CompileCommand &Command,
                                   StringRef NvccPath, ToolAnswers &Tools) {
  for (const Invocation &Run :
       invocationsIn(Command.Arguments, Command.Directory))
    if (const Interpreter Reader = {Command.File, Run, NvccPath, Tools};
        isCompile(Run.Words) && Reader.isAboutFile())
      return Reader.read();
  return CommandMeaning();
}

} // namespace regtrim
