// Reads the language of each file that includes the function, and parses it if
// the function is a template.
#include "HostUsers.h"

#include "regtrim/Support/Files.h"
#include "llvm/ADT/SetOperations.h"

using namespace llvm;

namespace regtrim {

/// Its -D, -U and -std flags, in the form that a unit has them.
static std::vector<std::string> languageFlagsOf(const BuildEntry &User) {
  std::vector<std::string> Found;
  for (ArrayRef<std::string> Rest = User.Source.Compiler.Flags.Common;
       !Rest.empty();) {
    const StringRef Flag = Rest.consume_front();
    if (Flag.starts_with("-std="))
      Found.push_back(Flag.str());
    else if ((Flag == "-D" || Flag == "-U") && !Rest.empty())
      append_values(Found, Flag.str(), Rest.consume_front());
    else if (Flag.starts_with("-D") || Flag.starts_with("-U"))
      append_values(Found, Flag.take_front(2).str(), Flag.drop_front(2).str());
  }
  return Found;
}

/// The passes write C++11.
static bool isModernCpp(const BuildEntry &User) {
  const StringRef Language = User.Source.Compiler.Flags.Language,
                  File = User.Real;
  auto IsOld = [](StringRef Flag) {
    return Flag.starts_with("-std=") &&
           (Flag.ends_with("98") || Flag.ends_with("03"));
  };
  return !User.IsOptix && !User.HasUnknownFlags &&
         none_of(languageFlagsOf(User), IsOld) &&
         (Language.empty() ? is_contained({"cpp", "cc", "cxx", "c++", "C"},
                                          File.rsplit('.').second)
                           : Language == "c++");
}

/// \p Model, which is CUDA, knows where the system's headers are.
static Unit asPlainCpp(const BuildEntry &User, const Unit &Model) {
  const CudaCompiler &Compiler = User.Source.Compiler;
  Unit Plain = {.Compiler = Compiler,
                .File = User.Real,
                .Name = User.Source.Name,
                .LanguageFlags = languageFlagsOf(User),
                .PreIncludes = Compiler.Flags.PreIncludes};
  Plain.Compiler.Flags.Language = "c++";
  for (const IncludeDirectory &Each :
       Compiler.Flags.includeDirectories(Compiler.Directory))
    (Each.IsSystem ? Plain.SystemIncludeDirs : Plain.UserIncludeDirs)
        .push_back(Each.Path);
  append_range(Plain.SystemIncludeDirs, Model.SystemIncludeDirs);
  return Plain;
}

ArrayRef<const BuildEntry *> HostUsers::includersOf(const std::string &Header) {
  if (!Includers) {
    Includers.emplace();
    for (const BuildEntry &Each : Base.Plan.HostEntries)
      for (const IncludeWalk::VisitedFile *File : Walk.reachOf(Each).Files)
        if (Base.Units.reads(File->first))
          (*Includers)[File->first].push_back(&Each);
  }
  return (*Includers)[Header];
}

Legality HostUsers::checkInstantiations(const FunctionInfo &Function,
                                        const BuildEntry &User) {
  const ArrayRef<size_t> Readers = Base.Units.readersOf(Function.Where.File);
  std::set<std::string> Checked;
  for (const size_t Number : Readers)
    if (const auto Own = Parses[Number].Templates.find(Function.Where);
        Own != Parses[Number].Templates.end())
      set_union(Checked, Own->second);
  if (Checked.empty())
    return legal();

  const auto [Entry, IsNew] = Parsed.try_emplace(&User);
  std::optional<Instantiations> &Theirs = Entry->second;
  if (IsNew) {
    Base.Tools->Status.announce("parsing " + User.Source.Name);
    consumeError(Base.Tools->Clang->parse(
        asPlainCpp(User, Base.Units[Readers.front()].Source), Side::Host, {},
        [&](const ParsedUnit &Unit) {
          if (Unit.Errors.empty())
            Theirs = findInstantiations(Unit);
        }));
  }
  if (!Theirs)
    return refused("'" + User.Source.Name +
                   "', which Clang cannot parse, may instantiate it");
  return refusedIf(
      !set_is_subset((*Theirs)[Function.Where], Checked),
      "'" + User.Source.Name +
          "', which is not CUDA, instantiates it with other arguments");
}

Legality HostUsers::check(const FunctionInfo &Function) {
  for (const BuildEntry *User : includersOf(Function.Where.File)) {
    if (Function.IsKernel || !isModernCpp(*User))
      return refused("'" + User->Source.Name +
                     "', which is not compiled as CUDA, may include it");
    // Only a fix edits, and so only a fix waits for the parses.
    if (Base.Asked.Kind != Report::Command::Fix)
      continue;
    if (Legality Alike = checkInstantiations(Function, *User);
        Alike.isRefused())
      return Alike;
  }
  return legal();
}

} // namespace regtrim
