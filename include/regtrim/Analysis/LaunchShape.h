// The parts of a `<<<...>>>` in the AST.
#pragma once

#include "clang/AST/ExprCXX.h"

namespace regtrim {

/// Whether \p Type is CUDA's dim3 itself, and no class derived from it.
inline bool isDim3(clang::QualType Type) {
  const clang::CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  return Class && Class->getName() == "dim3" &&
         Class->getDeclContext()->getRedeclContext()->isTranslationUnit();
}

/// Whether Clang lowers the launch as one from device code. Under -rdc it does
/// so in any lambda, the host's too.
inline bool isDeviceLaunch(const clang::CUDAKernelCallExpr &Call) {
  const clang::FunctionDecl *Configure = Call.getConfig()->getDirectCallee();
  return Configure && Configure->getName().starts_with("cudaLaunchDevice");
}

/// The grid, the block, the shared bytes and the stream of a launch.
inline llvm::ArrayRef<const clang::Expr *>
shapeOf(const clang::CUDAKernelCallExpr &Call) {
  const clang::CallExpr &Config = *Call.getConfig();
  // cudaLaunchDevice takes the kernel and a buffer first.
  return llvm::ArrayRef(Config.getArgs(), Config.getNumArgs())
      .drop_front(isDeviceLaunch(Call) ? 2 : 0);
}

} // namespace regtrim
