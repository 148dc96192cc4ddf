// Reads a kernel's attributes, its shared variables and the #ifs that shape it.
#include "KernelTraits.h"

#include "regtrim/Frontend/Functions.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/MacroInfo.h"
#include "llvm/ADT/SetVector.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

std::optional<int> positiveValueOf(const Expr *Argument,
                                   const ASTContext &Context) {
  if (!Argument || Argument->isValueDependent())
    return std::nullopt;
  const auto Value = Argument->getIntegerConstantExpr(Context);
  if (!Value || !Value->isStrictlyPositive() || !Value->isIntN(31))
    return std::nullopt;
  return static_cast<int>(Value->getExtValue());
}

Extents extentsOf(ArrayRef<Expr *> Arguments, const ASTContext &Context) {
  auto Length = [&](size_t Index) -> std::optional<int64_t> {
    return Index < Arguments.size() ? positiveValueOf(Arguments[Index], Context)
                                    : 1;
  };
  return {Length(0), Length(1), Length(2)};
}

/// The declarations outside a function that its text names, and those that they
/// name in turn.
struct NameFinder : ConstDynamicRecursiveASTVisitor {
  SetVector<const NamedDecl *> Found;

  bool VisitDeclRefExpr(const DeclRefExpr *Ref) override {
    Found.insert(Ref->getDecl());
    return true;
  }
  bool VisitTypeLoc(TypeLoc Written) override {
    if (const auto *Alias = dyn_cast<TypedefType>(Written.getTypePtr()))
      Found.insert(Alias->getDecl());
    else if (const TagDecl *Tag = Written.getTypePtr()->getAsTagDecl())
      Found.insert(Tag);
    return true;
  }
};

std::vector<const VarDecl *> sharedVariablesIn(const FunctionDecl &Function) {
  NameFinder Names;
  Names.TraverseStmt(Function.getBody());
  std::vector<const VarDecl *> Variables;
  for (const NamedDecl *Each : Names.Found)
    if (const auto *Variable = dyn_cast<VarDecl>(Each);
        Variable && Variable->hasAttr<CUDASharedAttr>() &&
        !Variable->hasExternalStorage())
      Variables.push_back(Variable);
  return Variables;
}

/// Collects what the #ifs that shape a kernel ask, with this build's answers.
struct SettingReader {
  const UnitText &Unit;
  const SourceManager &SM;
  SourceLocation Kernel;
  SetVector<const UnitText::Branch *> Branches = {};

  void addText(SourceRange Range) {
    Branches.insert_range(Unit.branchesAround(Range.getBegin()));
    const CharSourceRange Text = SM.getExpansionRange(Range);
    const auto [Id, Begin] = SM.getDecomposedLoc(Text.getBegin());
    if (const UnitText::File *File = Unit.fileOf(Id))
      for (const UnitText::Branch &Each : File->Branches)
        if (Span{Begin, SM.getFileOffset(Text.getEnd())}.contains(Each))
          Branches.insert(&Each);
    const NameSet Names = Unit.activeNamesIn(Range);
    for (const StringRef Name : Names.keys())
      for (const SourceLocation Place : Unit.placesOfMacro(Name))
        Branches.insert_range(Unit.branchesAround(Place));
  }

  std::optional<std::string> settingOf(StringRef Name, bool ByValue,
                                       const UnitText::Branch *Asker) const {
    // The compiler's own macros are for the compiler's settings to cover.
    if (Name.starts_with("_") || Name == "defined" || Name == "true" ||
        Name == "false" || Unit.isFixedMacro(Name, Kernel))
      return std::nullopt;
    const MacroInfo *Macro = Unit.macroAt(Name, Kernel);
    if (!Macro)
      return ("!defined(" + Name + ")").str();
    if (ByValue && Macro->getNumTokens() == 1 &&
        Macro->tokens().front().is(tok::numeric_constant)) {
      const Token &Number = Macro->tokens().front();
      return (Name + " == " +
              StringRef(SM.getCharacterData(Number.getLocation()),
                        Number.getLength()))
          .str();
    }
    // A macro that the #if gives a default is defined in every build.
    const bool HasDefault =
        any_of(Unit.placesOfMacro(Name), [&](SourceLocation Place) {
          return any_of(Unit.branchesAround(Place), [&](const auto *Each) {
            return Each->Tests == Asker->Tests;
          });
        });
    if (ByValue || HasDefault)
      return std::nullopt;
    return ("defined(" + Name + ")").str();
  }

  std::set<std::string> settings() {
    // What holds around the kernel holds for its annotation.
    for (const UnitText::Branch *Own : Unit.branchesAround(Kernel))
      Branches.remove(Own);
    std::set<std::string> Settings;
    for (const UnitText::Branch *Each : Branches)
      for (const RawToken *Test : Each->Tests) {
        const ArrayRef<RawToken> Parts = Test->Parts;
        for (size_t At = 1; At < Parts.size(); ++At) {
          const bool IsDefinedTest =
              Parts[0].Text.ends_with("def") ||
              Parts[At - 1].Text == "defined" ||
              (At > 1 && Parts[At - 2].Text == "defined" &&
               Parts[At - 1].Text == "(");
          if (Parts[At].isWord() && !Test->Text.contains("__has_"))
            if (auto Setting = settingOf(Parts[At].Text, !IsDefinedTest, Each))
              Settings.insert(std::move(*Setting));
        }
      }
    return Settings;
  }
};

} // namespace

DeclaredLimits limitsDeclaredBy(const FunctionDecl &Kernel) {
  const ASTContext &Context = Kernel.getASTContext();
  DeclaredLimits Limits;
  if (const auto *Bounds = Kernel.getAttr<CUDALaunchBoundsAttr>()) {
    Limits.MostThreads = positiveValueOf(Bounds->getMaxThreads(), Context);
    Limits.MostClusterBlocks = positiveValueOf(Bounds->getMaxBlocks(), Context);
  }
  // The prelude gives __block_size__ and __cluster_dims__ this form.
  for (const auto *Note : Kernel.specific_attrs<AnnotateAttr>()) {
    const ArrayRef Arguments(Note->args_begin(), Note->args_end());
    if (Note->getAnnotation() == "block_size")
      Limits.Block = extentsOf(Arguments, Context);
    else if (Note->getAnnotation() == "cluster_size")
      Limits.Cluster = extentsOf(Arguments, Context);
  }
  return Limits;
}

bool synchronisesGrid(ReachedFunctions Reached) {
  return any_of(Reached, [](const FunctionDecl *Each) {
    const auto *Method = dyn_cast<CXXMethodDecl>(Each);
    return Method && Method->getParent()->getName() == "grid_group" &&
           is_contained({"sync", "barrier_arrive"}, Method->getNameAsString());
  });
}

std::set<std::string> macroSettingsOf(ReachedFunctions Reached,
                                      const ParsedUnit &Parsed) {
  const SourceManager &SM = Parsed.Context.getSourceManager();
  SettingReader Reader = {Parsed.Text, SM,
                          writtenAs(*Reached.front()).getBeginLoc()};
  NameFinder Names;
  Names.Found.insert_range(Reached);
  // It grows while it is read.
  for (size_t Next = 0; Next < Names.Found.size(); ++Next) {
    const NamedDecl *Each = Names.Found[Next];
    if (SM.isInSystemHeader(Each->getLocation()) ||
        Each->getParentFunctionOrMethod())
      continue;
    if (const auto *Function = dyn_cast<FunctionDecl>(Each)) {
      // Its head has the annotation, whose own #if says nothing of the code.
      if (Function->doesThisDeclarationHaveABody() && Function->getBody())
        Reader.addText(Function->getBody()->getSourceRange());
      for (const ParmVarDecl *Parameter : Function->parameters())
        Reader.addText(Parameter->getSourceRange());
    } else if (!isa<RecordDecl>(Each)) {
      Reader.addText(Each->getSourceRange());
    }
    if (!isa<RecordDecl>(Each))
      Names.TraverseDecl(Each);
  }
  return Reader.settings();
}

SharedGrowthFinder::SharedGrowthFinder(const ParsedUnit &Parsed)
    : Parsed(Parsed), AsInstantiated(Parsed.Text, Parsed.Context),
      ForAnyArguments(Parsed.Text, Parsed.Context,
                      FixedValues::Instantiators::AnyFile) {
  if (none_of(make_second_range(Parsed.Text.files()), [](const auto &File) {
        return File.Source.text().contains("__shared__");
      }))
    return;
  // By their text, which also covers templates that this build does not use.
  std::vector<std::pair<std::string, NameSet>> Holders;
  struct Finder : ConstDynamicRecursiveASTVisitor {
    function_ref<void(const NamedDecl &)> Add;
    bool TraverseStmt(const Stmt * /*Node*/) override { return true; }
    bool VisitDeclaratorDecl(const DeclaratorDecl *Each) override {
      if (!Each->hasAttr<CUDAGlobalAttr>() &&
          (Each->hasAttr<CUDADeviceAttr>() || Each->hasAttr<CUDASharedAttr>()))
        Add(*Each);
      return true;
    }
  } Visitor;
  auto Add = [&](const NamedDecl &Each) {
    NameSet Names = Parsed.Text.activeNamesIn(Each.getSourceRange());
    const NameSet Inactive = Parsed.Text.inactiveNamesIn(Each.getSourceRange());
    Names.insert_range(Inactive.keys());
    Holders.emplace_back(Each.getNameAsString(), std::move(Names));
  };
  Visitor.Add = Add;
  for (const Decl *Each : Parsed.declarations())
    if (!Parsed.Context.getSourceManager().isInSystemHeader(
            Each->getLocation()))
      Visitor.TraverseDecl(Each);

  Leads.insert("__shared__");
  for (bool Grows = true; std::exchange(Grows, false);)
    for (const auto &[Name, Mentions] : Holders)
      if (!Leads.contains(Name) && any_of(Leads.keys(), [&](StringRef Lead) {
            return Mentions.contains(Lead);
          }))
        Grows |= Leads.insert(Name).second;
}

bool SharedGrowthFinder::mayGainVariables(const FunctionDecl &Function) const {
  const UnitText &Unit = Parsed.Text;
  const SourceRange Body = Function.getBody()->getSourceRange();
  NameSet Others = Unit.inactiveNamesIn(Body);
  const NameSet Active = Unit.activeNamesIn(Body);
  for (const StringRef Name : Active.keys())
    if (Unit.isConfigurable(Name))
      Unit.addExpansions(Name, Others);
  // What only another build declares may hold one of that build's variables.
  auto IsUnread = [&](StringRef Name) {
    return Unit.isDeclaredInInactiveCode(Name) &&
           Unit.occursInInactiveCode("__shared__");
  };
  return any_of(Others.keys(),
                [&](StringRef Name) {
                  return Leads.contains(Name) || IsUnread(Name);
                }) ||
         (Function.getIdentifier() && IsUnread(Function.getName()));
}

SharedGrowth SharedGrowthFinder::of(ReachedFunctions Reached) {
  SharedGrowth Growth = SharedGrowth::Nothing;
  for (const FunctionDecl *Function : Reached) {
    if (!Function->getBody())
      continue;
    if (mayGainVariables(*Function))
      return SharedGrowth::OtherBuilds;
    for (const VarDecl *Each : sharedVariablesIn(*Function)) {
      if (!AsInstantiated.hasFixedType(*Each) ||
          (!Each->isLocalVarDecl() &&
           !Parsed.Text.isCompiledWith(Each->getLocation(),
                                       Function->getLocation())))
        return SharedGrowth::OtherBuilds;
      if (!ForAnyArguments.hasFixedType(*Each))
        Growth = SharedGrowth::TemplateArguments;
    }
  }
  return Growth;
}

} // namespace regtrim
