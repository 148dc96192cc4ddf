// Says which of the user's files may be edited. An edit must be checked in
// every build that sees it, so text that an unchecked build may see is left
// alone.
#pragma once

#include "regtrim/Project/UnitList.h"

namespace regtrim {

class IncludeWalk;

class EditPolicy {
public:
  /// All must outlive the policy. Each function of \p Index whose file becomes
  /// forbidden has its Editable refused.
  EditPolicy(const BuildPlan &Plan, const UnitList &Units, Scanner &Scans,
             ProjectIndex &Index)
      : Plan(Plan), Units(Units), Scans(Scans), Index(Index) {}

  /// Why no edit may touch the file with this real path; absent if one may.
  std::optional<std::string> whyForbidden(const std::string &File) const;

  /// Forbids what the C and C++ files that \p Host has walked may compile, but
  /// for the functions that pass \p Check. Those count as host code too.
  void forbidHostCode(const IncludeWalk &Host,
                      llvm::function_ref<Legality(const FunctionInfo &)> Check);
  /// Forbids what the units that do not compile or parse may read.
  void forbidInputsOfFailures(const Sources &Unsaved);
  void forbid(const std::set<std::string> &Files, const std::string &Why);
  void forbidAllBut(const std::string &File, const std::string &Why);

private:
  void markFunctions();

  const BuildPlan &Plan;
  const UnitList &Units;
  Scanner &Scans;
  ProjectIndex &Index;
  std::map<std::string, std::string> Forbidden; ///< The reasons, by file.
  std::optional<std::string> WhyNoHeaders;
};

} // namespace regtrim
