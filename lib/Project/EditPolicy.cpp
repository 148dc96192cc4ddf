// Gathers the reasons for which files and functions are not edited.
#include "regtrim/Project/EditPolicy.h"

#include "regtrim/Project/IncludeWalk.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regtrim {

std::optional<std::string>
EditPolicy::whyForbidden(const std::string &File) const {
  if (Plan.Settings.excludes(File))
    return ("its file is excluded in " + ConfigFileName).str();
  if (Plan.isThirdParty(File))
    return "it is third-party code";
  if (Plan.isGenerated(File))
    return "its file is in the build directory";
  if (Scans.isSystemHeader(File))
    return "another file reads it as a system header";
  if (const auto Found = Forbidden.find(File); Found != Forbidden.end())
    return Found->second;
  return Units.isMainFile(File) ? std::nullopt : WhyNoHeaders;
}

void EditPolicy::forbidInputsOfFailures(const Sources &Unsaved) {
  IncludeWalk Unscanned({Unsaved});
  for (const ProjectUnit &Each : Units) {
    if (Each.Problem.empty() && Each.WhyUnparsed.empty())
      continue;
    const StringRef Fault = Each.Problem.empty() ? "Clang cannot parse"
                            : Each.IsTooLarge    ? "is too large"
                                                 : "does not compile";
    const std::string Why =
        formatv("'{0}', which {1}, may include it", Each.Source.Name, Fault);
    Forbidden.try_emplace(Each.MainFile, Each.Problem.empty()
                                             ? Each.WhyUnparsed
                                             : ("its file " + Fault).str());
    for (const std::string &File : Each.Source.UserFiles)
      Forbidden.try_emplace(File, Why);
    if (!Each.Source.UserFiles.empty())
      continue;
    // A header that is missing now may include any other.
    if (!WhyNoHeaders)
      WhyNoHeaders = Why;
    Unscanned.add(Plan.Entries[Each.EntryNumber]);
  }
  for (const auto &[File, Visit] : Unscanned.Visited)
    Forbidden.try_emplace(File, formatv("'{0}', which does not compile, may "
                                        "include it",
                                        Visit.From));

  markFunctions();
}

void EditPolicy::forbid(const std::set<std::string> &Files,
                        const std::string &Why) {
  for (const std::string &File : Files)
    Forbidden.try_emplace(File, Why);
  markFunctions();
}

void EditPolicy::forbidAllBut(const std::string &File, const std::string &Why) {
  for (const std::string &Other : Units.files())
    if (Other != File)
      Forbidden.try_emplace(Other, Why);
  markFunctions();
}

void EditPolicy::markFunctions() {
  std::map<std::string, std::string> Reasons;
  for (FunctionInfo &Function : make_second_range(Index.Functions)) {
    const auto [Known, IsNew] = Reasons.try_emplace(Function.Where.File);
    if (IsNew)
      Known->second = whyForbidden(Function.Where.File).value_or("");
    if (Function.Editable.isLegal())
      Function.Editable = refusedIf(!Known->second.empty(), Known->second);
  }
}

void EditPolicy::forbidHostCode(
    const IncludeWalk &Host,
    function_ref<Legality(const FunctionInfo &)> Check) {
  auto WhyHostSees = [](const std::string &From) -> std::string {
    return formatv("'{0}', which is not compiled as CUDA, may include it",
                   From);
  };
  if (!Host.WithComputedInclude.empty())
    WhyNoHeaders = WhyHostSees(Host.WithComputedInclude);
  std::set<std::string> HaveEditable;
  for (FunctionInfo &Function : make_second_range(Index.Functions)) {
    const auto Seen = Host.Visited.find(Function.Where.File);
    if (Seen == Host.Visited.end() || Function.Editable.isRefused())
      continue;
    if (!Seen->second.Contents.isCudaOnly(Function.Where.Line)) {
      Function.Editable = Check(Function);
      Function.RunsOnHost |= !Function.IsKernel;
    }
    if (Function.Editable.isLegal())
      HaveEditable.insert(Seen->first);
  }
  for (const auto &[File, Visit] : Host.Visited)
    if (Units.reads(File) && !HaveEditable.contains(File))
      Forbidden.try_emplace(File, WhyHostSees(Visit.From));
}

} // namespace regtrim
