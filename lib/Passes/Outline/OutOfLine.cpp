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
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

bool isHeavyMath(const FunctionDecl &Callee) {
  static constexpr StringRef Names[] = {
      "exp",    "exp2",   "exp10",  "expm1",   "log",     "log2",
      "log10",  "log1p",  "pow",    "cbrt",    "hypot",   "sin",
      "cos",    "tan",    "sinpi",  "cospi",   "asin",    "acos",
      "atan",   "atan2",  "sinh",   "cosh",    "tanh",    "asinh",
      "acosh",  "atanh",  "erf",    "erfc",    "erfcx",   "fmod",
      "lgamma", "tgamma", "erfinv", "erfcinv", "normcdf", "normcdfinv"};
  if (!Callee.getIdentifier() || !isToolkits(Callee) ||
      isa<CXXMethodDecl>(Callee))
    return false;
  StringRef Name = Callee.getName();
  return is_contained(Names, Name) ||
         (Name.consume_back("f") && is_contained(Names, Name));
}

static bool isLarge(const Site &At) {
  constexpr size_t FewestTokens = 150, TokensOfMath = 100;
  size_t Tokens = At.Function.source().tokens(At.Function.Text.body()).size();
  forEachNode(*At.Function.Decl.getBody(), [&](const Stmt &Node) {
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
  const bool Varies = any_of(Head, std::mem_fn(&RawToken::isDirective)) ||
                      any_of(Names.keys(), [](StringRef Name) {
                        return Name.contains("forceinline") ||
                               Name.contains("always_inline") ||
                               Name.contains("noinline");
                      });
  return Keyword == Head.end() || Varies ? nullptr : Keyword;
}

static StringRef whyInlined(const Site &At, Origins &Values) {
  const FunctionDecl &Helper = At.Function.Decl;
  const Effects Does = At.Function.Calls.effectsOf(Helper);
  if (Helper.hasAttr<AlwaysInlineAttr>())
    return "it is __forceinline__";
  if (Does.Synchronises)
    return "it may synchronise, and a call can change which threads converge";
  if (Does.RunsAsm && Does.Exits)
    return "its asm may hold a `ret`, which leaves whatever it is inlined into";
  if (At.Target.SeparateOrDebug && Helper.isExternallyVisible())
    return "under -rdc it could exceed a kernel's register cap, and break the "
           "link";
  if (At.Function.Calls.hasUnlistedCalls(Helper) ||
      (Helper.getIdentifier() &&
       At.Function.Text.unit().occursInInactiveCode(Helper.getName())))
    return "a call that is indirect, implicit or in another build may pass a "
           "constant";
  const bool FeedsMath = inputsOfFoldableMath(At).contains(&Helper);
  for (const auto &[Call, Caller] : At.Function.Calls.callsOfInstance(Helper)) {
    const auto *Member = dyn_cast<CXXMemberCallExpr>(Call);
    SmallVector<const Expr *> Passed(Call->arguments());
    if (Member)
      Passed.push_back(Member->getImplicitObjectArgument());
    if (!all_of(Passed, [&](const Expr *Each) {
          return Values.isKnownOnlyAtRunTime({Each, Caller});
        }))
      return "a caller passes it what may be a constant, or a local's address";
    if (FeedsMath && !Values.isKnownOnlyAtRunTime({Call, Caller}))
      return "it may return a constant to approximate math";
  }
  return "";
}

void proposeOutOfLine(Site &At, Origins &Values, unsigned FileScope) {
  const FunctionView &Function = At.Function;
  if (At.Info.IsKernel || Function.Decl.hasAttr<NoInlineAttr>() || !isLarge(At))
    return;
  const bool HasOneCaller =
      all_equal(map_range(Function.Calls.callsOf(Function.Decl),
                          [](const CallGraph::CallSite &Site) {
                            return Site.Call->getBeginLoc();
                          }));
  if (HasOneCaller)
    return;
  if (const StringRef Why = whyInlined(At, Values); !Why.empty())
    return At.refuse("it stays inline: " + Why);
  const RawToken *Keyword = deviceKeyword(Function, FileScope);
  if (!Keyword)
    return At.refuse("it stays inline: a macro or an #if holds its qualifiers");

  EditBuilder Edits(Function);
  // g++ may read a header of device functions, and knows only this spelling.
  const StringRef Attribute = "__attribute__((noinline))";
  std::string Mark = Attribute.str();
  if (Function.Decl.isExternallyVisible()) {
    Mark = Edits.freshGlobalName(StringRef(At.Info.Stem).rtrim('_').upper() +
                                 "_NOINLINE");
    Edits.insert(FileScope,
                 formatv("// One copy of {0}. With -rdc, that could exceed a "
                         "caller's register cap.\n"
                         "#if defined(__CUDACC_RDC__) || "
                         "defined(__CLANG_RDC__)\n"
                         "#define {1}\n#else\n#define {1} {2}\n"
                         "#endif\n\n",
                         At.Info.Name, Mark, Attribute));
  }
  Edits.insert(Keyword->End, " " + Mark);
  At.propose("helpers", "no inlining", Edits, {});
}

} // namespace regtrim
