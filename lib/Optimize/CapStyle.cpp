// Looks at a project's architectures, at the other compilers that its sources
// and build files mention, and at the names of its macros.
#include "CapStyle.h"

#include "regtrim/Core/CapGuard.h"
#include "regtrim/Support/Files.h"
#include "regtrim/Support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace regtrim {
namespace {

/// Whether the architectures that the project gives \p Entry are all measured.
bool measuresAllOf(const BuildEntry &Entry, const UnitSet &Files) {
  const BuildPlan &Plan = Files.Base.Plan;
  auto AreMeasured = [&](ArrayRef<std::string> Named) {
    const auto Choice = expectedToOptional(
        chooseArchitectures(Entry.Source.Compiler, Named, Files.Tools.Answers));
    return Choice && all_of(Choice->List, [&](const Architecture &Each) {
             return is_contained(Entry.Architectures, Each);
           });
  };
  const std::vector<std::string> &Configured = Plan.Settings.Architectures;
  if (!Configured.empty() && !AreMeasured(Configured))
    return false;
  const std::vector<std::string> &Flags =
      Entry.Source.Compiler.Flags.Architecture;
  // A build for the GPU at hand, or for the default, names none.
  if (Plan.Database.empty() || Flags.empty())
    return !Configured.empty();
  return none_of(Flags,
                 [](StringRef Each) { return Each.contains("native"); }) &&
         AreMeasured({});
}

bool namesHip(StringRef Word) {
  return any_of(split(Word, '_'), [](StringRef Part) {
    return is_contained({"hip", "hipcc", "hipify", "rocm"}, Part.lower()) ||
           (Part.size() > 3 && Part.starts_with("hip") && isUpper(Part[3]));
  });
}

/// Those start with the name of a file or a folder, and not of the project.
bool isIncludeGuard(StringRef Macro) {
  return is_contained({"H", "HH", "HPP", "CUH"},
                      Macro.rtrim('_').rsplit('_').second);
}

/// As in `CUDA Toolkit >= 9.0`, or `/usr/local/cuda-11.8`.
bool namesToolkitBeforeMaxNReg(StringRef Text) {
  return Regex(
             R"(cuda[^0-9]{0,30}([7-9](\.[0-9])?|1[01](\.[0-9])?|12\.[0-3])([^0-9]|$))",
             Regex::IgnoreCase | Regex::Newline)
      .match(Text);
}

/// What the project's own texts say.
struct Survey {
  bool IsPortable = false, TestsCompiler = false, TestsToolkit = false;
  /// The names of its folders and namespaces, in capitals.
  StringSet<> Names;
  /// By the first part of a name, the macros that have it.
  std::map<std::string, std::set<std::string>> Macros;

  void addText(StringRef Text) {
    StringRef Before;
    while (!(Text = Text.drop_until(isInWord)).empty()) {
      const StringRef Word = Text.take_while(isInWord);
      Text = Text.drop_front(Word.size());
      IsPortable |=
          namesHip(Word) || (Before == "define" && Word == "__global__");
      TestsCompiler |= Word == "__CUDA__";
      TestsToolkit |= is_contained(
          {"CUDA_VERSION", "CUDART_VERSION", "__CUDACC_VER_MAJOR__",
           "CMAKE_CUDA_COMPILER_VERSION", "CUDAToolkit_VERSION"},
          Word);
      if (Before == "namespace")
        Names.insert(Word.upper());
      if (Before == "define" && Word.contains('_') && !isIncludeGuard(Word))
        Macros[Word.split('_').first.str()].insert(Word.str());
      Before = Word;
    }
  }

  void addSource(std::string Text) {
    const std::vector<CapGuard> Guards = readGuards(Text);
    for (const CapGuard &Each : reverse(Guards))
      Text.erase(Each.Begin, Each.End - Each.Begin);
    addText(Text);
  }

  /// A build may convert its sources to HIP, which then need not mention it.
  void addFolder(StringRef Folder) {
    Names.insert(sys::path::filename(Folder).upper());
    auto TextOf = [&](StringRef Name) {
      return expectedToOptional(readFile((Folder + "/" + Name).str()))
          .value_or("");
    };
    for (const char *Name : {"CMakeLists.txt", "Makefile", "makefile",
                             "GNUmakefile", "meson.build", "configure.ac"}) {
      const std::string Text = TextOf(Name);
      Survey Build;
      Build.addText(Text);
      IsPortable |= Build.IsPortable;
      TestsToolkit |= Build.TestsToolkit || namesToolkitBeforeMaxNReg(Text);
    }
    for (const std::string Stem : {"README", "INSTALL", "BUILDING"})
      for (const char *Extension : {"", ".md", ".rst", ".txt"})
        TestsToolkit |= namesToolkitBeforeMaxNReg(TextOf(Stem + Extension));
  }

  /// The commonest start of a macro that is also a name of the project.
  std::string prefix() const {
    std::string Best;
    size_t Most = 1;
    for (const auto &[Prefix, Own] : Macros)
      if (Own.size() > Most && Names.contains(Prefix) && Prefix != "CUDA") {
        Most = Own.size();
        Best = Prefix + "_";
      }
    return Best;
  }
};

} // namespace

CapStyle capStyleOf(const UnitSet &Files, const FixOptions &Fix) {
  const CodeBase &Base = Files.Base;
  CapStyle Style;
  std::set<std::string> MainFiles, Folders;
  for (const Unit &Each : Files.Units)
    MainFiles.insert(realPath(Each.File));
  Style.CoversProject = all_of(Base.Plan.Entries, [&](const BuildEntry &Each) {
    return !MainFiles.contains(Each.Real) || measuresAllOf(Each, Files);
  });

  // A framework that it includes from elsewhere says nothing of the project.
  StringRef Root = Base.Plan.Root;
  if (Root.empty() && !MainFiles.empty())
    Root = commonAncestor(sys::path::parent_path(*MainFiles.begin()),
                          sys::path::parent_path(*MainFiles.rbegin()));
  if (!Base.Plan.WorkTree.empty())
    Root = Base.Plan.WorkTree;
  Survey Own;
  for (const auto &[File, Text] : Files.Texts) {
    if (!Files.mayEdit(File))
      Style.ReadOnlyFiles.insert(File);
    if (any_of(Base.Units.readersOf(File), [&](size_t Number) {
          return Base.Units[Number].MainFile != File;
        }))
      Style.Headers.insert(File);
    const bool IsOwn = isWithin(File, Root) && !Base.Plan.isLibrary(File);
    if (IsOwn || any_of(Files.Index.Kernels, [&](const auto &Kernel) {
          return Kernel.second.CapFiles.contains(File);
        }))
      Own.addSource(Text);
    for (StringRef Up = sys::path::parent_path(File);
         IsOwn && isWithin(Up, Root) && Folders.insert(Up.str()).second;
         Up = sys::path::parent_path(Up))
      Own.addFolder(Up);
  }
  Style.IsPortable =
      Own.IsPortable || any_of(Base.Plan.HostEntries, [](const auto &Each) {
        return StringRef(Each.Real).ends_with(".hip");
      });
  const bool StatesToolkit = Fix.OldestCuda != FixOptions().OldestCuda;
  Style.MayLackMaxNReg =
      Own.TestsCompiler ||
      (!StatesToolkit &&
       (Own.TestsToolkit || Style.IsPortable || !Style.CoversProject));
  Style.MacroPrefix = Own.prefix();
  return Style;
}

} // namespace regtrim
