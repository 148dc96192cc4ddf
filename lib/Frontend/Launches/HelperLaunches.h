// Launches whose kernel or block size is a parameter of the function that makes
// them. What this finds is for occupancy, and proves nothing.
#pragma once

#include "HostConstants.h"
#include "regtrim/Frontend/Launches.h"

namespace regtrim {

class HelperLaunches {
public:
  /// By callee, each call and the function that makes it.
  using CallSites = std::multimap<
      const clang::FunctionDecl *,
      std::pair<const clang::CallExpr *, const clang::FunctionDecl *>>;
  /// It gives null for a function that cannot be analysed.
  using Viewer =
      llvm::function_ref<const FunctionView *(const clang::FunctionDecl &)>;

  HelperLaunches(const CallSites &Callers, Viewer ViewOf, FixedValues &Fixed,
                 clang::ASTContext &Context)
      : Callers(Callers), ViewOf(ViewOf), Fixed(Fixed), Context(Context) {}

  /// One for each way in which the unit calls \p Helper, which holds \p Launch.
  std::vector<SeenBlock> blocksOf(const clang::CallExpr &Launch,
                                  const clang::FunctionDecl &Helper);

private:
  /// What one chain of calls passes to a function.
  struct Arguments {
    HostConstants::Parameters Sizes;
    std::map<const clang::Decl *, const clang::FunctionDecl *> Kernels;
  };
  const std::vector<Arguments> &
  argumentsOf(const clang::FunctionDecl &Function);
  Arguments readCall(const clang::CallExpr &Call,
                     const clang::FunctionDecl &Caller, const Arguments &Outer);
  const clang::FunctionDecl *kernelIn(const clang::Expr &Pointer,
                                      const Arguments &Given) const;

  const CallSites &Callers;
  const Viewer ViewOf;
  FixedValues &Fixed;
  clang::ASTContext &Context;
  std::map<const clang::FunctionDecl *, std::vector<Arguments>> Known;
  unsigned Depth = 0;
};

} // namespace regtrim
