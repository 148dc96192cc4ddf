// params: lets a kernel read a struct parameter where the launch put it.
//
//   void k(Table t)    ->    void k(const __grid_constant__ Table t)
//
// Each thread otherwise copies the struct to its stack once its address is
// taken. Legal because nothing writes the parameter: every address of it points
// to const, no member is mutable, and no code that the kernel runs casts a
// const away.
#include "regtrim/Passes/PassContext.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

/// What an lvalue is, or what a pointer points to.
static QualType objectTypeOf(const Expr &Node) {
  return Node.isGLValue() ? Node.getType() : Node.getType()->getPointeeType();
}

static bool reachesConst(const Expr &Node, const ASTContext &Context) {
  const QualType Type = objectTypeOf(Node);
  return !Type.isNull() && Context.getBaseElementType(Type).isConstQualified();
}

/// Whether the address becomes one to const before any code can see its type.
static bool escapesAsConst(const Use &Escape, const FunctionView &Function) {
  if (Escape.Ref->refersToEnclosingVariableOrCapture())
    return false;
  for (const Stmt *Node = Function.Parents.getParent(Escape.Object); Node;
       Node = Function.Parents.getParent(Node)) {
    const auto *Unary = dyn_cast<UnaryOperator>(Node);
    const auto *Binary = dyn_cast<BinaryOperator>(Node);
    if (!isa<ImplicitCastExpr, ParenExpr>(Node) &&
        !(Unary && Unary->getOpcode() == UO_AddrOf) &&
        !(Binary && Binary->isAdditiveOp()))
      return false;
    if (isa<ImplicitCastExpr>(Node) &&
        reachesConst(*cast<Expr>(Node), Function.Context))
      return true;
  }
  return false;
}

static bool needsAddress(const Use &Each, const ASTContext &Context) {
  return Each.How == Access::Escape ||
         (Each.How == Access::Read &&
          anyNode(*Each.Object, [&](const Stmt &Node) {
            const auto *Element = dyn_cast<ArraySubscriptExpr>(&Node);
            return Element && !Element->getIdx()->isEvaluatable(Context);
          }));
}

/// Whether another build may have another signature for it, which could take
/// the parameter where this one takes a reference to const.
static bool mayBeDeclaredOtherwise(const FunctionDecl &Callee,
                                   const UnitText &Unit) {
  const FunctionDecl &Written = writtenAs(Callee);
  const auto *Method = dyn_cast<CXXMethodDecl>(&Written);
  auto IsRedeclared = [&](const NamedDecl &Named) {
    return Named.getIdentifier() &&
           Unit.isDeclaredInInactiveCode(Named.getName());
  };
  if (isFromToolkit(Written))
    return false;
  if (IsRedeclared(Written) ||
      (Method &&
       (IsRedeclared(*Method->getParent()) ||
        !Unit.inactiveNamesIn(Method->getParent()->getSourceRange()).empty())))
    return true;
  // A name that only stands for a number or a number's type is harmless. Any
  // other constant or type may choose other code.
  auto MayMatter = [&](StringRef Name) {
    NameSet Parts;
    Unit.addOtherMeanings(Name, Parts);
    const bool IsPlain = none_of(Parts.keys(), [](StringRef Part) {
      return is_contained({"const", "const_cast", "&", "*", "=", ";"}, Part);
    });
    if (Unit.variesByBuild(Name))
      return !IsPlain || !Unit.isObjectLikeMacro(Name);
    return Unit.isDeclaredInInactiveCode(Name) &&
           !((Parts.contains("float") || Parts.contains("double")) &&
             !Parts.contains("*") && !Parts.contains("&"));
  };
  return !Unit.inactiveNamesIn(Written.getSourceRange()).empty() ||
         any_of(Unit.activeNamesIn(Written.getSourceRange()).keys(), MayMatter);
}

static bool mayDefeatConst(const FunctionView &Function) {
  return Function.Calls.effectsOf(Function.Decl).DefeatsConst ||
         any_of(Function.Calls.reachableFrom(Function.Decl),
                [&](const FunctionDecl *Each) {
                  return mayBeDeclaredOtherwise(*Each, Function.Text.unit());
                });
}

/// nvcc wants the same annotation on each declaration.
static bool isDeclaredElsewhere(const FunctionView &Function) {
  const FunctionDecl &Written = writtenAs(Function.Decl);
  const UnitText &Unit = Function.Text.unit();
  return hasOtherDeclarations(Function.Decl) ||
         Unit.isDeclaredInInactiveCode(Written.getName()) ||
         (Function.Decl.getPrimaryTemplate() &&
          Unit.occursInInactiveCode(Written.getName()));
}

static Legality checkNeverWritten(const Local &Parameter,
                                  const FunctionView &Function) {
  const QualType Type = Parameter.Decl->getType();
  if (Type->getAsCXXRecordDecl()->hasMutableFields() ||
      !Type.isTriviallyCopyableType(Function.Context) ||
      Type.isVolatileQualified())
    return refused("has a mutable member, or is not plain data");
  // Other files may give a header's template a type with a mutable member.
  const bool SeesEveryType = isa<SubstTemplateTypeParmType>(Type) &&
                             Function.Context.getSourceManager().isInMainFile(
                                 Parameter.Decl->getLocation());
  if (typeVariesByBuild(*Parameter.Decl, Function) && !SeesEveryType)
    return refused("may have another type in another build or instantiation");
  if (Parameter.HasUnknownUses)
    return Parameter.checkTracked();
  if (Type.isConstQualified())
    return legal();
  for (const Use &Each : Parameter.Uses) {
    if (Each.writes())
      return refused("is modified", Each.Offset);
    if (Each.How == Access::Escape && !escapesAsConst(Each, Function))
      return refused("is used where const would matter", Each.Offset);
    if (Each.How == Access::Read && mayChangeOverload(Each, Function.Parents))
      return refused("could select another overload", Each.Offset);
  }
  return legal();
}

void proposeParams(PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  const SourceText &Source = Function.source();
  auto NeedsAddress = [&](const Use &One) {
    return needsAddress(One, Function.Context);
  };
  std::vector<const Local *> Chosen;
  for (const Local &Each : Function.Variables.all())
    if (Ctx.Info.IsKernel && isa<ParmVarDecl>(Each.Decl) && !Each.InPack &&
        Each.Decl->getType()->isRecordType() &&
        !Each.Decl->hasAttr<CUDAGridConstantAttr>() &&
        any_of(Each.Uses, NeedsAddress) &&
        Ctx.accepts(Each, checkNeverWritten(Each, Function)))
      Chosen.push_back(&Each);
  // The attribute may be there for another architecture or compiler.
  if (Chosen.empty() || Function.Text.mentions("__grid_constant__"))
    return;

  const std::optional<unsigned> FileScope = Function.Text.fileScopeOffset();
  auto IsOld = [](const auto &Arch) { return Arch.Macro < 700; };
  if (Ctx.Target.CudaVersion < 1107 || all_of(Ctx.Target.Architectures, IsOld))
    return Ctx.refuse("__grid_constant__ needs CUDA 11.7 and sm_70");
  if (!FileScope ||
      hasDirective(Source.tokens({*FileScope, Function.Text.body().Begin})))
    return Ctx.refuse("its head differs between builds");
  if (isDeclaredElsewhere(Function))
    return Ctx.refuse("another declaration of the kernel would have to agree");
  if (mayDefeatConst(Function))
    return Ctx.refuse(
        "code that it runs could write through a pointer to const");

  EditBuilder Edits(Function);
  const std::string Macro =
      Edits.freshGlobalName(Ctx.stem().upper() + "_GRID_CONSTANT");
  Edits.insert(
      *FileScope,
      formatv(
          "// Saves each thread of {0} a copy of the parameter. Needs sm_70 "
          "and CUDA 11.7.\n"
          "#if defined(__NVCC__) && defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= "
          "700 && \\\n"
          "{2}__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1107\n"
          "#define {1} __grid_constant__\n#else\n#define {1}\n#endif\n\n",
          Ctx.Info.Name, Macro, Edits.indentStep()));
  for (const Local *Each : Chosen) {
    const VarDecl &Written = *Each->Decl;
    const RawToken &First =
        Source.tokenAt(Function.Text.offsetOf(Written.getBeginLoc()));
    if (!Written.getLocation().isFileID() ||
        !is_contained({"(", ","}, Source.tokenBefore(First.Begin).Text))
      return Ctx.refuse(*Each, Each->Offset, "is declared through a macro");
    if (First.Text == "const")
      Edits.insert(First.End, " " + Macro);
    else
      Edits.insert(First.Begin,
                   (Written.getType().isConstQualified() ? "" : "const ") +
                       Macro + " ");
  }
  Ctx.propose("grid-constant",
              "__grid_constant__ on " + counted(Chosen.size(), "parameter"),
              Edits);
}

} // namespace regtrim
