// A host compiler, and HIP's, get a plain constant array of the same name.
#include "ConstantArray.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// As a lambda can be, in an #if that the function around it is not in.
static bool mayBeLeftOut(const FunctionView &Function) {
  const FunctionText &Text = Function.Text;
  int Depth = 0;
  for (const RawToken &Token : Text.source().tokens(
           {Text.fileScopeOffset().value_or(0), Text.body().Begin}))
    Depth += Token.ifNesting();
  return Depth > 0;
}

static StringRef attributeFor(const PassContext &Ctx) {
  return mayBeLeftOut(Ctx.Function) ? "[[maybe_unused]] " : "";
}

/// A table whose size is a power of two, and a setting, may be set to all of
/// the 64 KiB.
static bool mayFillConstantMemory(const FunctionView &Function) {
  struct Finder : ConstDynamicRecursiveASTVisitor {
    std::vector<const VarDecl *> Tables;
    bool TraverseStmt(const Stmt * /*Node*/) override { return true; }
    bool VisitVarDecl(const VarDecl *Each) override {
      if (Each->hasAttr<CUDAConstantAttr>() &&
          Each->getType()->isConstantArrayType() &&
          !Each->getType()->isDependentType())
        Tables.push_back(Each);
      return true;
    }
  } Visitor;
  traverseUserCode(Visitor, Function.Context);
  return any_of(Visitor.Tables, [&](const VarDecl *Each) {
    constexpr int64_t SmallestTable = 1024;
    const int64_t Bytes =
        Function.Context.getTypeSizeInChars(Each->getType()).getQuantity();
    return Bytes >= SmallestTable && isPowerOf2_64(Bytes) &&
           Function.Text.unit().textMayDiffer(
               {Each->getLocation(),
                Each->getTypeSourceInfo()->getTypeLoc().getEndLoc()});
  });
}

Legality checkConstantArray(const PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  if (!Function.Text.fileScopeOffset())
    return refused("no line above it suits a declaration in every build");
  if (Function.Text.isInArchitectureBranch())
    return refused("an #if on the architecture would hide a new array from "
                   "the host compiler");
  if (mayFillConstantMemory(Function))
    return refused(
        "another build may have no constant memory left for a new array");
  return refusedIf(mayBeLeftOut(Function) &&
                       !Function.Context.getLangOpts().CPlusPlus17,
                   "a build that leaves it out would warn of an unused array");
}

std::string declareHiddenZeros(const PassContext &Ctx, StringRef Declarator) {
  std::string OnDevice =
      formatv("{0}static __constant__ int {1};", attributeFor(Ctx), Declarator);
  if (!Ctx.mayRunOnHost())
    return OnDevice;
  return formatv("{0}\n{1}\n#else\n{2}static const int {3} = {{0};\n#endif",
                 IfOnDevice, OnDevice, attributeFor(Ctx), Declarator);
}

std::string specifiersOfTable(const PassContext &Ctx) {
  if (!Ctx.mayRunOnHost())
    return (attributeFor(Ctx) + "static __constant__ const int").str();
  return formatv("{0}{1}{2}\n__constant__\n#endif\nstatic const int",
                 attributeFor(Ctx).rtrim(),
                 attributeFor(Ctx).empty() ? "" : "\n", IfOnDevice);
}

} // namespace regtrim
