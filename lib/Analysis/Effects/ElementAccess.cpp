// These accessors also hold checks of the index and of the memory space. Those
// end a program only if it is wrong, so they are no effect to order edits by.
#include "regtrim/Analysis/ElementAccess.h"

#include "clang/AST/DeclCXX.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

bool isElementAccessor(const FunctionDecl &Callee) {
  const auto *Method = dyn_cast<CXXMethodDecl>(&Callee);
  // A view with atomic access returns an object, which is judged by its code.
  const QualType Result = Callee.getReturnType();
  if (!Method ||
      !is_contained({OO_Call, OO_Subscript}, Callee.getOverloadedOperator()) ||
      !(Result->isLValueReferenceType() || Result->isArithmeticType()))
    return false;
  static constexpr StringRef Arrays[] = {"Kokkos::View",
                                         "Kokkos::Impl::BasicView",
                                         "Kokkos::Impl::BV::BasicView",
                                         "Kokkos::DynRankView",
                                         "Kokkos::Experimental::OffsetView",
                                         "RAJA::internal::ViewBase",
                                         "RAJA::internal::TypedViewBase",
                                         "amrex::Array4",
                                         "amrex::ArrayND"};
  return is_contained(Arrays, Method->getParent()->getQualifiedNameAsString());
}

const CXXOperatorCallExpr *asElementAccess(const Stmt *Node) {
  const auto *Call = dyn_cast_or_null<CXXOperatorCallExpr>(Node);
  const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
  return Callee && isElementAccessor(*Callee) ? Call : nullptr;
}

} // namespace regtrim
