// outline=helpers: keeps one copy of a large helper.
//
//   __device__ double rate(double v)
//   -> __device__ __attribute__((noinline)) double rate(double v)
//
// Legal because inlining changes no result, unless it lets the compiler fold
// arithmetic that it computes differently at run time. So no caller may pass
// anything that could be a constant.
#include "OutOfLine.h"

#include "regtrim/Analysis/FoldedMath.h"
#include "regtrim/Analysis/MathCalls.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static bool isLarge(const PassContext &Ctx) {
  constexpr size_t FewestTokens = 150, TokensOfMath = 100;
  size_t Tokens = Ctx.Function.Text.bodyTokens();
  forEachNode(*Ctx.Function.Decl.getBody(), [&](const Stmt &Node) {
    if (const auto *Call = dyn_cast<CallExpr>(&Node))
      if (const FunctionDecl *Callee = Call->getDirectCallee())
        Tokens += isHeavyMath(*Callee) ? TokensOfMath : 0;
  });
  return Tokens >= FewestTokens;
}

/// The keyword, if the head spells it and reads the same in every build.
static const RawToken *deviceKeyword(const FunctionView &Function,
                                     unsigned FileScope) {
  const FunctionText &Text = Function.Text;
  const ArrayRef<RawToken> Head = Function.source().tokens(
      {isa<CXXMethodDecl>(Function.Decl) ? Text.whole().Begin : FileScope,
       Text.body().Begin});
  const RawToken *Keyword = find_if(
      Head, [](const RawToken &Each) { return Each.Text == "__device__"; });
  NameSet Names;
  for (const RawToken &Token : Head)
    Text.unit().addExpansions(Token.Text, Names);
  const bool Varies =
      hasDirective(Head) || any_of(Names.keys(), [](StringRef Name) {
        return Name.contains("forceinline") || Name.contains("always_inline") ||
               Name.contains("noinline");
      });
  return Keyword == Head.end() || Varies ? nullptr : Keyword;
}

static Legality checkCallable(const PassContext &Ctx, Origins &Values) {
  const FunctionDecl &Helper = Ctx.Function.Decl;
  const Effects Does = Ctx.Function.Calls.effectsOf(Helper);
  if (Helper.hasAttr<AlwaysInlineAttr>())
    return refused("it is __forceinline__");
  if (Does.Synchronises)
    return refused(
        "it may synchronise, and a call can change which threads converge");
  if (Does.RunsAsm && Does.Exits)
    return refused(
        "its asm may hold a `ret`, which leaves whatever it is inlined into");
  if (Ctx.Target.SeparateOrDebug && Helper.isExternallyVisible())
    return refused(
        "under -rdc it could exceed a kernel's register cap, and break the "
        "link");
  if (Ctx.Function.Calls.hasUnlistedCalls(Helper) ||
      (Helper.getIdentifier() &&
       Ctx.Function.Text.unit().occursInInactiveCode(Helper.getName())))
    return refused(
        "a call that is indirect, implicit or in another build may pass a "
        "constant");
  const bool FeedsMath =
      inputsOfFoldableMath(Ctx.Function, Ctx.Target).contains(&Helper);
  for (const auto &[Call, Caller] :
       Ctx.Function.Calls.callsOfInstance(Helper)) {
    const auto *Member = dyn_cast<CXXMemberCallExpr>(Call);
    SmallVector<const Expr *> Passed(Call->arguments());
    if (Member)
      Passed.push_back(Member->getImplicitObjectArgument());
    if (!all_of(Passed, [&](const Expr *Each) {
          return Values.isKnownOnlyAtRunTime({Each, Caller});
        }))
      return refused(
          "a caller passes it what may be a constant, or a local's address");
    if (FeedsMath && !Values.isKnownOnlyAtRunTime({Call, Caller}))
      return refused("it may return a constant to approximate math");
  }
  return legal();
}

void proposeOutOfLine(PassContext &Ctx, Origins &Values, unsigned FileScope) {
  const FunctionView &Function = Ctx.Function;
  if (Ctx.Info.IsKernel || Function.Decl.hasAttr<NoInlineAttr>() ||
      !isLarge(Ctx))
    return;
  const bool HasOneCaller =
      all_equal(map_range(Function.Calls.callsOf(Function.Decl),
                          [](const CallGraph::CallSite &Each) {
                            return Each.Call->getBeginLoc();
                          }));
  if (HasOneCaller)
    return;
  if (!Ctx.accepts(checkCallable(Ctx, Values), Function.Text.whole().Begin,
                   "it stays inline: "))
    return;
  const RawToken *Keyword = deviceKeyword(Function, FileScope);
  if (!Keyword)
    return Ctx.refuse(
        "it stays inline: a macro or an #if holds its qualifiers");

  EditBuilder Edits(Function);
  // g++ may read a header of device functions, and knows only this spelling.
  const StringRef Attribute = "__attribute__((noinline))";
  std::string Mark = Attribute.str();
  if (Function.Decl.isExternallyVisible()) {
    Mark = Edits.freshGlobalName(Ctx.stem().upper() + "_NOINLINE");
    Edits.insert(FileScope,
                 formatv("// One copy of {0}. With -rdc, that could exceed a "
                         "caller's register cap.\n"
                         "#if defined(__CUDACC_RDC__) || "
                         "defined(__CLANG_RDC__)\n"
                         "#define {1}\n#else\n#define {1} {2}\n"
                         "#endif\n\n",
                         Ctx.Info.Name, Mark, Attribute));
  }
  Edits.insert(Keyword->End, " " + Mark);
  Ctx.propose("helpers", "no inlining", Edits, {});
}

} // namespace regtrim
