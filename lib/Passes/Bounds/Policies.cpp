// Finds the calls that launch a lambda or a function object, and offers the
// caps that their policies can take.
#include "Policies.h"

#include "MovedTypes.h"
#include "regtrim/Core/MinimumBlocks.h"
#include "regtrim/Core/TemplateText.h"
#include "regtrim/Source/Conditions.h"
#include "regtrim/Source/FixedClasses.h"
#include "regtrim/Source/Lambdas.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

constexpr StringRef SharedLauncher =
    "a cap would have to go in a launcher that other kernels may share";

StringRef outermostNamespaceOf(const Decl &Named) {
  StringRef Name;
  for (const DeclContext *Scope = Named.getDeclContext(); Scope;
       Scope = Scope->getParent())
    if (const auto *Space = dyn_cast<NamespaceDecl>(Scope))
      Name = Space->getName();
  return Name;
}

bool launches(StringRef Framework, StringRef Callee) {
  if (Framework == "RAJA")
    return is_contained({"forall", "kernel", "kernel_param", "kernel_resource",
                         "kernel_param_resource", "launch"},
                        Callee);
  return Framework == "Kokkos" &&
         is_contained({"parallel_for", "parallel_reduce", "parallel_scan"},
                      Callee);
}

struct CallFinder : ConstDynamicRecursiveASTVisitor {
  const CXXRecordDecl &Class;
  const FunctionDecl *Around = nullptr;
  std::vector<PolicyCall> Found;

  explicit CallFinder(const CXXRecordDecl &Class) : Class(Class) {
    ShouldVisitTemplateInstantiations = true;
  }
  bool TraverseDecl(const Decl *Node) override {
    if (!Node || is_contained({"Kokkos", "RAJA"}, outermostNamespaceOf(*Node)))
      return true;
    const auto *Function = dyn_cast<FunctionDecl>(Node);
    const SaveAndRestore Inside(Around, Function ? Function : Around);
    return ConstDynamicRecursiveASTVisitor::TraverseDecl(Node);
  }
  bool VisitCallExpr(const CallExpr *Call) override {
    const FunctionDecl *Callee = Call->getDirectCallee();
    if (!Around || !Callee || !Callee->getIdentifier() ||
        !launches(outermostNamespaceOf(*Callee), Callee->getName()))
      return true;
    for (const auto [Position, Each] : enumerate(Call->arguments()))
      if (declaresSameEntity(Each->getType()->getAsCXXRecordDecl(), &Class))
        Found.push_back({*Call, *Around, outermostNamespaceOf(*Callee),
                         Callee->getName(), static_cast<unsigned>(Position)});
    return true;
  }
};

/// Whether the call may launch other code in another build or instantiation.
bool servesOthers(const PolicyCall &Launch, const KernelToCap &Kernel) {
  const TemplateArgumentList *Given =
      Launch.Around.getTemplateSpecializationArgs();
  const CXXRecordDecl *Tag = tagOf(Kernel.Decl);
  auto IsTag = [&](const TemplateArgument &Each) {
    return Each.getKind() == TemplateArgument::Type &&
           declaresSameEntity(Each.getAsType()->getAsCXXRecordDecl(), Tag);
  };
  return (Given && Tag && Tag->isEmpty() && any_of(Given->asArray(), IsTag)) ||
         !FixedClasses(Launch.Around, Kernel.Unit)
              .isOfOneClass(*Launch.Call.getArg(Launch.Position));
}

/// Those that are given an object of the kernel's class.
std::vector<PolicyCall> launchesOf(const KernelToCap &Kernel) {
  CallFinder Finder(*cast<CXXMethodDecl>(Kernel.Decl).getParent());
  Finder.Around = functionAround(Kernel.Decl);
  if (Finder.Around)
    Finder.TraverseStmt(Finder.Around->getBody());
  else
    traverseUserCode(Finder, Kernel.Decl.getASTContext());
  return std::move(Finder.Found);
}

/// \p Common stays absent if none of \p Launches runs the kernel.
Legality findCaps(const KernelToCap &Kernel, ArrayRef<PolicyCall> Launches,
                  ArrayRef<int> Limits, std::optional<PolicyCaps> &Common) {
  if (Kernel.info().Launch.SetsRegisterCount)
    return refused(
        "its setmaxnreg counts on the registers that it starts with");
  if (Kernel.info().Does.CallsUnknown && Kernel.Target.SeparateOrDebug)
    return refused("a cap could break the link with code that it calls but "
                   "that is compiled elsewhere");
  // By the place of a call, whether it runs the kernel.
  std::map<SourceLocation, bool> Runs;
  for (const PolicyCall &Launch : Launches) {
    if (servesOthers(Launch, Kernel))
      return refused(SharedLauncher);
    PolicyCaps Own;
    if (Legality May = (Launch.Framework == "RAJA"
                            ? findRajaCaps
                            : findKokkosCaps)(Kernel, Launch, Limits, Own);
        May.isRefused())
      return May;
    if (Runs.try_emplace(Launch.Call.getBeginLoc(), !Own.empty())
            .first->second == Own.empty())
      return refused(SharedLauncher);
    // It launches another call operator of the class.
    if (Own.empty())
      continue;
    // Launches that are one kernel now must stay one.
    for (auto &[Limit, Cap] : Common.value_or(PolicyCaps()))
      if (const auto Same = Own.find(Limit);
          Same != Own.end() && Same->second.Summary == Cap.Summary)
        append_range(Same->second.Edits, Cap.Edits);
      else
        return refused("its launches need different caps");
    Common = std::move(Own);
  }
  return legal();
}

/// The pattern of an alias template, with the arguments that \p Use gives.
std::optional<std::string> substitute(StringRef Pattern, StringRef Use,
                                      const TemplateParameterList &Parameters) {
  const auto List = leadingArguments(Use.substr(Use.find('<')));
  if (!List || !Use.ends_with(">") || List->Inside.end() + 1 != Use.end() ||
      List->Arguments.size() != Parameters.size() ||
      Parameters.hasParameterPack())
    return std::nullopt;
  std::string Text = Pattern.str();
  for (const StringRef Word : reverse(wordsIn(Pattern)))
    for (const auto [Parameter, Argument] : zip(Parameters, List->Arguments))
      if (Parameter->getName() == Word)
        Text.replace(Word.data() - Pattern.data(), Word.size(),
                     isa<NonTypeTemplateParmDecl>(Parameter) &&
                             !all_of(Argument, llvm::isDigit)
                         ? ("(" + Argument + ")").str()
                         : Argument.str());
  return Text;
}

} // namespace

int minimumFor(int Limit, int Threads, const TargetFacts &Target) {
  Threads = static_cast<int>(alignTo(Threads, WarpSize));
  int Blocks = blocksForCap(Limit, Threads);
  for (const TargetFacts::Architecture &Arch : Target.Architectures)
    Blocks = std::min({Blocks, Arch.MaxBlocks, Arch.MaxThreads / Threads});
  return Blocks > blocksThatFit(Limit + 8, Threads) ? Blocks : 0;
}

Excerpt::Excerpt(SourceRange Range, const KernelToCap &Kernel) {
  const SourceManager &SM = Kernel.Decl.getASTContext().getSourceManager();
  const CharSourceRange Text = Lexer::makeFileCharRange(
      CharSourceRange::getTokenRange(Range), SM, Kernel.Decl.getLangOpts());
  if (Text.isInvalid())
    return;
  Where = {SM.getFileOffset(Text.getBegin()), SM.getFileOffset(Text.getEnd())};
  File = Kernel.Unit.fileOf(SM.getFileID(Text.getBegin()));
  if (File && hasDirective(File->Source.tokens(Where)))
    File = nullptr;
}

std::vector<Edit> Excerpt::replaceWith(StringRef New) const {
  if (New == text())
    return {};
  // It may hold line ends of the file's own.
  std::string Lines = New.str();
  erase(Lines, '\r');
  return {editIn(File->Source, Where, Lines)};
}

std::optional<SpelledType> spellOut(TypeLoc Start, StringRef Text,
                                    const PolicyCall &Launch,
                                    const KernelToCap &Kernel,
                                    function_ref<bool(StringRef)> IsWanted) {
  SpelledType Found = {Text.str()};
  QualType Type = Start.getType();
  SourceLocation Use = Start.getBeginLoc();
  for (unsigned Followed = 0; !IsWanted(Found.Text); ++Followed) {
    const NestedNameSpecifier Qualifier = Type->getPrefix();
    if (const auto *Used = dyn_cast<UsingType>(Type.getTypePtr()))
      Type = Used->desugar();
    const auto *Plain = dyn_cast<TypedefType>(Type.getTypePtr());
    const auto *Generic =
        dyn_cast<TemplateSpecializationType>(Type.getTypePtr());
    const auto *Template =
        Generic ? dyn_cast_or_null<TypeAliasTemplateDecl>(
                      Generic->getTemplateName().getAsTemplateDecl())
                : nullptr;
    if (!Plain && !Template)
      return std::nullopt;
    const TypedefNameDecl *Alias =
        Plain ? Plain->getDecl() : Template->getTemplatedDecl();
    const Excerpt Written(
        Alias->getTypeSourceInfo()->getTypeLoc().getSourceRange(), Kernel);
    // Another instantiation of a class may choose another member.
    const bool IsChosen =
        isa<ClassTemplateSpecializationDecl>(Alias->getDeclContext()) &&
        StringRef(Found.Text).contains("::");
    if (!Written.File || IsChosen ||
        Found.Text.find(Alias->getName()) == std::string::npos)
      return std::nullopt;
    const auto Next = Plain ? Written.text().str()
                            : substitute(Written.text(), Found.Text,
                                         *Template->getTemplateParameters());
    if (!Next)
      return std::nullopt;
    const auto Conditions = conditionsBetween(
        Alias->getLocation(), Launch.Call.getBeginLoc(), Kernel.Unit);
    const StringRef Name = StringRef(Found.Text).split('<').first;
    Found.MayMove &=
        !Kernel.Unit.isAnyConfigurable(Kernel.Unit.expansionsIn(Name)) &&
        (!Conditions.empty() ||
         !Kernel.Unit.isDeclaredInInactiveCode(Alias->getName())) &&
        FixedClasses(Launch.Around, Kernel.Unit)
            .isAlwaysFound(*Alias, Qualifier, Use) &&
        readsTheSameAt(Launch, Written.text(), *Alias, Kernel.Unit);
    Found.Text = *Next;
    Found.Alias = Plain && !Followed ? Alias : nullptr;
    append_range(Found.Conditions, Conditions);
    Use = Alias->getLocation();
    Type = Plain ? Plain->desugar() : Generic->getAliasedType();
  }
  return Found;
}

bool isUsedOnce(const NamedDecl &Named, const PolicyCall &Launch,
                const KernelToCap &Kernel) {
  const FunctionDecl *Scope =
      dyn_cast_or_null<FunctionDecl>(Named.getParentFunctionOrMethod());
  auto [File, Text] = Kernel.Unit.textOf(
      Scope ? Scope->getBody()->getSourceRange() : Named.getSourceRange());
  if (!File || File != Kernel.Unit.textOf(Launch.Call.getSourceRange()).first ||
      (!Scope && Kernel.Target.Style.Headers.contains(File->Source.path())))
    return false;
  size_t Mentions = 0;
  for (const UnitText::File &Each : make_second_range(Kernel.Unit.files()))
    for (const RawToken &Token : Each.Source.tokens()) {
      const bool IsInScope =
          !Scope || (&Each == File && Text.contains(Token.Begin));
      // Another build's declaration of the name is no use of it.
      const bool Declares =
          Each.isInactive(Token.Begin) &&
          (Each.Source.tokenBefore(Token.Begin).Text == "using" ||
           Each.Source.tokenAt(Token.End).Text == ";");
      Mentions += IsInScope && Token.Text == Named.getName() && !Declares;
      Mentions += count_if(Token.Parts, [&](const RawToken &Part) {
        return Part.Text == Named.getName();
      });
    }
  return Mentions == 2;
}

std::optional<Excerpt> textOfOwnAlias(const SpelledType &Type,
                                      const PolicyCall &Launch,
                                      const KernelToCap &Kernel) {
  if (!Type.Alias || !isUsedOnce(*Type.Alias, Launch, Kernel))
    return std::nullopt;
  const Excerpt Text(
      Type.Alias->getTypeSourceInfo()->getTypeLoc().getSourceRange(), Kernel);
  const Excerpt Declaration(Type.Alias->getSourceRange(), Kernel);
  // One typedef may declare several names.
  if (!Declaration.File ||
      Declaration.File->Source.tokenAt(Declaration.Where.End).Text != ";" ||
      Declaration.File->Source.text({Text.Where.End, Declaration.Where.End})
          .contains(','))
    return std::nullopt;
  return Text;
}

PassResult proposePolicyCaps(const KernelToCap &Kernel) {
  const KernelFacts &Facts = Kernel.Target.Kernels.at(Kernel.Id);
  std::vector<int> Limits = Facts.Budget && !Kernel.Target.Timed
                                ? std::vector{Facts.Budget}
                                : Facts.Caps;
  erase_if(Limits, [](int Limit) { return Limit >= MostRegisters; });
  PassResult Result;
  auto Refuse = [&](const Twine &Why) {
    Result.Refusals.push_back(
        {Kernel.Index.Functions.at(Kernel.Id).Where, "bounds", Why.str(), ""});
  };
  const std::vector<PolicyCall> Launches = launchesOf(Kernel);
  std::optional<PolicyCaps> Caps;
  if (const Legality May = findCaps(Kernel, Launches, Limits, Caps);
      May.isRefused()) {
    Refuse(May.reason());
    return Result;
  }
  // A function object in a header is often launched by one file alone.
  if (!Caps) {
    Result.Abstains = true;
    if (Launches.empty())
      Refuse(SharedLauncher);
    return Result;
  }
  for (auto &[Limit, Cap] : reverse(*Caps)) {
    sort(Cap.Edits);
    Cap.Edits.erase(unique(Cap.Edits), Cap.Edits.end());
    if (any_of(Cap.Edits, [&](const Edit &Each) {
          return Kernel.Target.Style.ReadOnlyFiles.contains(Each.File);
        })) {
      Refuse("the file with its policy may not be edited");
      continue;
    }
    if (!Cap.Reorders.empty())
      Refuse("a cap needs --allow rounding, as " + Cap.Reorders);
    if (!Cap.Edits.empty())
      Result.Candidates.push_back(
          {.Id = {"bounds", itostr(Limit)},
           .Summary = Cap.Summary,
           .Edits = std::move(Cap.Edits),
           .IsDefault = Limit == Facts.Budget && Cap.Reorders.empty(),
           .IsAnnotation = true,
           .RegisterCap = Limit,
           .Directives = {Cap.Threads, Cap.MinBlocks},
           .Class = Cap.Reorders.empty() ? Safety::Safe : Safety::Rounding});
  }
  return Result;
}

} // namespace regtrim
