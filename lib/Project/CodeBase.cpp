// What a loaded code base has to tell the user.
#include "regtrim/Project/CodeBase.h"

#include "regtrim/Core/KernelPatterns.h"
#include "regtrim/Support/Error.h"
#include "regtrim/Support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace regtrim {

Error checkIsNoInput(const CodeBase &Base, const std::string &Output) {
  std::set<std::string> Inputs = {Base.Plan.Database, Base.Plan.Settings.File};
  Inputs.insert(Base.Units.files().begin(), Base.Units.files().end());
  Inputs.insert(Base.InputsOfUnread.begin(), Base.InputsOfUnread.end());
  Inputs.insert(Base.Plan.FlagsFiles.begin(), Base.Plan.FlagsFiles.end());
  for (const BuildEntry &Each :
       concat<const BuildEntry>(Base.Plan.Entries, Base.Plan.HostEntries)) {
    const std::vector<std::string> &Files =
        Each.Source.Compiler.Flags.OptionsFiles;
    Inputs.insert(Files.begin(), Files.end());
    // A build may well compile what an earlier `fix -o` wrote for it.
    if (Base.Plan.isGenerated(Each.Real) &&
        !is_contained(Base.Plan.NamedPaths, Each.Real))
      Inputs.erase(Each.Real);
    else
      Inputs.insert(Each.Real);
  }
  if (Base.Tools->Scans.isSystemHeader(realPath(Output)) ||
      (sys::fs::exists(Output) && any_of(Inputs, [&](StringRef Input) {
         return wouldReplace(Output, Input);
       })))
    return make_error<RefusedOutput>(Output, "which this run reads");
  return Error::success();
}

Error refuseUnmatched(const CodeBase &Base,
                      const std::set<std::string> &Patterns) {
  return Patterns.empty() ? Error::success()
                          : failure("no kernel matches {0}",
                                    describeMiss(Patterns, Base.KernelNames));
}

/// For a file that was not asked for: its first error, and what that costs.
static std::string describeBrokenNeighbour(StringRef Problem) {
  const auto [Heading, Log] = Problem.split(":\n");
  std::string Text = Heading.str();
  for (const StringRef Line : split(Log, '\n'))
    if (Line.contains("error") || Line.contains("fatal")) {
      Text += (": " + Line.trim().rtrim('.')).str();
      break;
    }
  return Text + ". Its launches are unknown, so kernels with external linkage "
                "have no known block size, and the headers that it may include "
                "are not edited";
}

Report newReport(const CodeBase &Base) {
  std::set<std::string> Compilers, ArchSources;
  std::set<std::string> Warnings = Base.Plan.Warnings;
  const bool RequestsNone =
      none_of(Base.Units, std::mem_fn(&ProjectUnit::IsRequested));
  for (const ProjectUnit &Each : Base.Units) {
    const BuildEntry &From = Base.Plan.Entries[Each.EntryNumber];
    if ((Each.IsRequested || RequestsNone) && From.Problem.empty()) {
      Compilers.insert(Each.Source.Compiler.Name);
      ArchSources.insert(From.ArchSource);
    }
    if (!Each.IsRequested && !Each.Problem.empty())
      Warnings.insert(describeBrokenNeighbour(Each.Problem));
    if (Each.IsRequested && Each.Source.Compiler.Flags.WereRewrittenForClangd)
      Warnings.emplace(
          "the database is from Bazel's extractor for clangd, which drops "
          "nvcc's -gencode, -maxrregcount, -rdc, --use_fast_math, -Xptxas and "
          "others: put those of your build under 'flags' in .regtrim.yaml");
    if (Each.Problem.empty() && !Each.WhyUnparsed.empty())
      Warnings.insert(Each.WhyUnparsed);
    if (Each.IsRequested && !Each.Unresolved.empty())
      Warnings.insert(Each.Unresolved);
    if (From.HasCopiedCommand && Base.Asked.Versions.empty())
      Warnings.insert(formatv("'{0}' is not in '{1}', so it has the command "
                              "of the nearest file that is",
                              Each.Source.Name,
                              displayPath(Base.Plan.Database)));
  }
  for (const BuildEntry &Each : Base.Plan.HostEntries)
    if (Each.IsOptix && Base.Plan.isNamed(Each.Real))
      Warnings.insert(formatv("'{0}' {1}", Each.Source.Name, WhyNoOptix));
  Report Result;
  Result.Kind = Base.Asked.Kind;
  Result.Compiler = join(Compilers, ", ");
  Result.ArchSource = join(ArchSources, " and ");
  Result.Database =
      Base.Plan.Database.empty() ? "" : displayPath(Base.Plan.Database);
  Result.Warnings = {Warnings.begin(), Warnings.end()};
  return Result;
}

Error requireKernels(const CodeBase &Base, BrokenFiles Broken) {
  const bool HasKernels = any_of(Base.Units, [](const ProjectUnit &Each) {
    return Each.IsInShard && !Each.Instances.empty();
  });
  const bool HasSelected =
      any_of(Base.Units, std::mem_fn(&ProjectUnit::hasSelected));
  // A shard may get nothing, and a change may touch nothing.
  const bool MayBeEmpty = Base.Common.Part || !Base.Common.Since.empty();
  const std::vector<std::string> Errors = Base.Units.errors();
  if (!Errors.empty() &&
      (Broken == BrokenFiles::Fail || (!HasSelected && !Base.Common.Part)))
    return failure("{0}", join(Errors, "\n"));
  // A file that fails may hold the kernel that a pattern is for.
  if (HasSelected || MayBeEmpty)
    return Base.Asked.HasOtherVersion || !Errors.empty()
               ? Error::success()
               : refuseUnmatched(Base, Base.UnmatchedPatterns);
  const std::string Scope =
      Base.Asked.Paths.empty()
          ? "'" + displayPath(Base.Plan.Database) + "'"
          : "'" + Base.Asked.Paths.front() + "'" +
                (Base.Asked.Paths.size() > 1 ? " or the other files" : "");
  if (!Base.Common.LaunchedSymbols.empty() && Base.UnmatchedPatterns.empty())
    return failure(
        "none of the kernels that take the program's time, such as '{0}', is "
        "among the project's own in {1}",
        demangleKernel(Base.Common.LaunchedSymbols.front()).Qualified, Scope);
  if (Base.OmitsLibraryKernels ||
      (!Base.Plan.NamedPaths.empty() &&
       Base.Plan.isLibrary(Base.Plan.NamedPaths.front())))
    return failure("the kernels of {0} are in libraries or excluded paths: "
                   "--library-kernels measures them",
                   Scope);
  if (HasKernels && !Base.Common.KernelPatterns.empty())
    return refuseUnmatched(Base, {Base.Common.KernelPatterns.begin(),
                                  Base.Common.KernelPatterns.end()});
  return failure("no kernels in {0}; a kernel template is compiled only where "
                 "it is instantiated, and excluded files are not measured",
                 Scope);
}

} // namespace regtrim
