// outline: calls long math functions instead of inlining them.
//
//                              template <typename X>
//                              static __device__ __attribute__((noinline))
//                              auto step_exp(X x) -> decltype(exp(x)) { ... }
//   exp(a) + exp(b)     ->     step_exp(a) + step_exp(b)
//
// Dozens of copies of exp outgrow the instruction cache. Legal because the
// wrapper makes the same call from the same namespace with the same argument
// types, in every build and instantiation, and because no argument could have
// been folded: the compiler's exp(1.3) need not be the GPU's.
#include "../ConstantArray.h"
#include "OutOfLine.h"
#include "regtrim/Analysis/MathCalls.h"
#include "regtrim/Source/FixedClasses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

struct MathCall {
  Span Callee; ///< With its qualifier.
  StringRef Name;
  unsigned Arguments = 0;
  bool IsDouble = false;
};

bool isWrapper(const FunctionDecl &Function) {
  return Function.hasAttr<NoInlineAttr>() && Function.hasAttr<ConstAttr>();
}

/// Whether the callee's name could mean something here that it does not at file
/// scope.
bool lookupMayDiffer(const CallExpr &Call, const FunctionView &Function) {
  const StringRef Name = Call.getDirectCallee()->getName();
  const FunctionDecl &Written = writtenAs(Function.Decl);
  const UnitText &Unit = Function.Text.unit();
  const DeclContext *Namespace = Written.getEnclosingNamespaceContext();
  const DeclContext *Around = Written.getLexicalDeclContext();
  while (!Around->isFileContext())
    Around = Around->getLexicalParent();
  const bool Imports = anyNode(*Written.getBody(), [&](const Stmt &Node) {
    const auto *List = dyn_cast<DeclStmt>(&Node);
    return List && any_of(List->decls(), [&](const Decl *Each) {
             const auto *Named = dyn_cast<NamedDecl>(Each);
             return isa<UsingDirectiveDecl>(Each) ||
                    (Named && Named->getIdentifier() &&
                     is_contained({Name, StringRef("std")}, Named->getName()));
           });
  });
  return Imports ||
         !FixedClasses(Function.Decl, Unit).otherCalleesOf(Call).empty() ||
         !Namespace->Equals(Around) ||
         Function.Text.hasUnknownUses("namespace") || Unit.isMacro(Name) ||
         Unit.isDeclaredInInactiveCode(Name) ||
         Function.Text.changesMacros(Function.Text.body());
}

/// Fills in \p Into, and says whether the call can go through a wrapper.
Legality readCall(const CallExpr &Call, PassContext &Ctx, Origins &Values,
                  MathCall &Into) {
  const FunctionView &Function = Ctx.Function;
  Into.Name = Call.getDirectCallee()->getName();
  Into.Arguments = Call.getNumArgs();
  Into.IsDouble = Call.getType()->isSpecificBuiltinType(BuiltinType::Double);
  const auto Callee =
      Function.Text.writtenSpanOf(Call.getCallee()->getSourceRange());
  if (!Callee || !Function.Text.writtenSpanOf(Call.getSourceRange()))
    return refused("a macro holds the call");
  Into.Callee = *Callee;
  StringRef Qualifier = Function.source().text(*Callee);
  if (!Qualifier.consume_back(Into.Name) ||
      !is_contained({"", "::", "std::", "::std::"}, Qualifier))
    return refused("it is not called by its plain name");
  if (lookupMayDiffer(Call, Function))
    return refused("its name may mean something else outside this function");
  for (const Expr *Argument : Call.arguments()) {
    const Expr *Written = Argument->IgnoreUnlessSpelledInSource();
    if (!Written->getType()->isRealFloatingType() ||
        Written->getType().isVolatileQualified())
      return refused("an argument is not a plain float or double");
    if (!Values.isKnownOnlyAtRunTime({Argument, &Function.Decl}))
      return refused("an argument may be a constant, which the compiler treats "
                     "specially");
  }
  if (!Into.IsDouble && Ctx.Target.FastMath)
    return refused("--use_fast_math makes it short");
  return legal();
}

/// The calls that can go through a wrapper, in source order.
std::vector<MathCall> findCalls(PassContext &Ctx, Origins &Values) {
  std::map<Span, MathCall> Found;
  // A macro may expand its argument more than once.
  std::set<Span> Refused;
  bool Done = false;
  forEachExpression(Ctx.Function, [&](const Expr &Node) {
    const auto *Call = dyn_cast<CallExpr>(&Node);
    const FunctionDecl *Callee = Call ? Call->getDirectCallee() : nullptr;
    Done |= Callee && isWrapper(*Callee);
    if (!Callee || !isHeavyMath(*Callee) ||
        !Ctx.Function.Calls.isPureMath(*Callee))
      return true;
    MathCall Read;
    const Legality Wrappable = readCall(*Call, Ctx, Values, Read);
    if (!Ctx.accepts(Wrappable, Ctx.Function.Text.offsetOf(Call->getBeginLoc()),
                     Read.Name + " stays inline: "))
      Refused.insert(Read.Callee);
    Found[Read.Callee] = Read;
    return true;
  });
  std::vector<MathCall> Calls;
  for (const auto &[Where, Call] : Found)
    if (!Done && !Refused.contains(Where))
      Calls.push_back(Call);
  return Calls;
}

/// Only CUDA's device code makes a call of it.
std::string specifiersOfWrapper(const PassContext &Ctx) {
  if (!Ctx.mayRunOnHost())
    return "static __device__ __attribute__((noinline, const))";
  return formatv("{0}\n__attribute__((noinline, const))\n#endif\n"
                 "#if defined(__CUDACC__) || defined(__HIPCC__)\n__host__ "
                 "__device__\n#endif\nstatic",
                 IfOnDevice);
}

std::string defineWrapper(StringRef Name, StringRef Callee, unsigned Arguments,
                          const EditBuilder &Edits, const PassContext &Ctx) {
  const UnitText &Unit = Ctx.Function.Text.unit();
  auto Unless = [&](std::string Word) {
    while (Unit.isMacro(Word))
      Word += Word.front();
    return Word;
  };
  std::string Types, Parameters, Passed;
  for (unsigned Index = 0; Index < Arguments; ++Index) {
    const std::string Comma = Index ? ", " : "";
    const std::string Type = Unless(Index ? "U" : "T");
    const std::string Value = Unless(Index ? "y" : "x");
    Types += formatv("{0}typename {1}", Comma, Type);
    Parameters += formatv("{0}const {1} {2}", Comma, Type, Value);
    Passed += Comma + Value;
  }
  return formatv("template <{0}>\n"
                 "{6}\n"
                 "auto {1}({2}) -> decltype({3}({4})) {{\n"
                 "{5}return {3}({4});\n}\n",
                 Types, Name, Parameters, Callee, Passed, Edits.indentStep(),
                 specifiersOfWrapper(Ctx));
}

bool isInExternC(const FunctionDecl &Function) {
  for (const DeclContext *Around = writtenAs(Function).getLexicalDeclContext();
       Around; Around = Around->getLexicalParent())
    if (const auto *Linkage = dyn_cast<LinkageSpecDecl>(Around);
        Linkage && Linkage->hasBraces())
      return Linkage->getLanguage() == LinkageSpecLanguageIDs::C;
  return false;
}

void offer(StringRef Variant, ArrayRef<MathCall> Calls, PassContext &Ctx) {
  const FunctionView &Function = Ctx.Function;
  MapVector<StringRef, SmallVector<MathCall>> BySpelling;
  for (const MathCall &Each : Calls)
    BySpelling[Function.source().text(Each.Callee)].push_back(Each);

  EditBuilder Edits(Function);
  SmallVector<std::string> Wrappers;
  size_t Count = 0;
  for (const auto &[Callee, Group] : BySpelling) {
    if (Group.size() < 2)
      continue;
    const std::string Name =
        Edits.freshGlobalName(Ctx.stem() + "_" + Group.front().Name);
    Wrappers.push_back(
        defineWrapper(Name, Callee, Group.front().Arguments, Edits, Ctx));
    for (const MathCall &Each : Group)
      Edits.replace(Each.Callee, Name);
    Count += Group.size();
  }
  if (!Count)
    return;
  std::string Text = join(Wrappers, "\n");
  if (isInExternC(Function.Decl))
    Text = "extern \"C++\" {\n" + Text + "}\n";
  Edits.insertAtFileScope("// Out of line, so that " + Ctx.Info.Name +
                          " holds no copy for each call.\n" +
                          StringRef(Text).rtrim());
  Ctx.propose(Variant, counted(Count, "math call") + " out of line", Edits);
}

} // namespace

void proposeOutline(PassContext &Ctx) {
  const std::optional<unsigned> FileScope = Ctx.Function.Text.fileScopeOffset();
  if (!FileScope)
    return Ctx.refuse("its head differs between builds");
  Origins Values(Ctx.Function);
  const std::vector<MathCall> All = findCalls(Ctx, Values);
  offer("double", filter_to_vector(All, std::mem_fn(&MathCall::IsDouble)), Ctx);
  offer("all", All, Ctx);
  if (!Ctx.mayRunOnHost())
    proposeOutOfLine(Ctx, Values, *FileScope);
}

} // namespace regtrim
