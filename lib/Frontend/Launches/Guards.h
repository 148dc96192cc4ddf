// What the conditions on the way to a launch say about it.
#pragma once

#include "HostConstants.h"

namespace regtrim {

class Guards {
public:
  /// \p Parents covers \p Body, the body of the function that holds \p Launch.
  Guards(const clang::Stmt &Launch, const clang::Stmt &Body,
         const clang::ParentMap &Parents, HostConstants &Constants);

  /// No constant of this build keeps it from the launch.
  bool isReachable() const { return IsReachable; }
  /// Whether a condition that is decided at run time may be there to keep
  /// \p Operand of the launch within its limit.
  bool mayLimit(const clang::Expr &Operand) const;
  /// Such a condition reads what the GPU can do.
  bool asksDevice() const;
  /// It reads the limits on grids or blocks, which every GPU has alike.
  bool asksForSizes() const;

private:
  enum class Leaves : char { Never, Maybe, Always };
  void enter(const clang::Stmt &Parent, const clang::Stmt &Child);
  void enterBlock(const clang::CompoundStmt &Block, const clang::Stmt &Child,
                  const clang::SwitchStmt *Switch);
  void require(const clang::Expr *Condition, bool Wanted);
  void addUndecided(const clang::Expr &Condition);
  std::optional<bool> selects(const clang::SwitchStmt &Switch,
                              const clang::SwitchCase &Label);
  Leaves leaves(const clang::Stmt *Statement);

  const clang::Stmt &Body;
  HostConstants &Constants;
  bool IsReachable = true;
  /// It is in a branch on whether cudaFuncSetAttribute has succeeded.
  bool TestsOptIn = false;
  std::vector<const clang::Expr *> Undecided;
};

} // namespace regtrim
