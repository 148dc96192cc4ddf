// Reads a kernel's attributes, its shared variables and the #ifs that shape it.
#include "KernelTraits.h"

#include "regtrim/Frontend/Functions.h"
#include "regtrim/Source/FixedClasses.h"
#include "clang/AST/TypeLoc.h"
#include "clang/Lex/MacroInfo.h"
#include "llvm/ADT/StringExtras.h"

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
  /// The instantiations whose arguments it uses.
  SetVector<const Decl *> Templates;
  /// The integers in macros that it takes as floating-point numbers.
  std::vector<const Expr *> Reals;

  bool VisitSubstNonTypeTemplateParmExpr(
      const SubstNonTypeTemplateParmExpr *Given) override {
    addTemplate(*Given->getAssociatedDecl());
    return true;
  }
  void addTemplate(const Decl &Owner) {
    if (const auto *Template = dyn_cast<FunctionTemplateDecl>(&Owner))
      Templates.insert_range(Template->specializations());
    Templates.insert(Owner.getCanonicalDecl());
  }
  bool VisitCastExpr(const CastExpr *Cast) override {
    const Expr *Operand = Cast->getSubExpr()->IgnoreParens();
    if (Cast->getCastKind() == CK_IntegralToFloating &&
        Operand->getBeginLoc().isMacroID() &&
        isa<IntegerLiteral, UnaryOperator>(Operand))
      Reals.push_back(Operand);
    return true;
  }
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
  /// The words of the code, and those of them that stand for a real number.
  NameSet Words = {}, Reals = {};
  /// It uses a system header that not every CUDA file gets.
  bool UsesLibrary = false;

  void addText(SourceRange Range) {
    Branches.insert_range(Unit.branchesAround(Range.getBegin()));
    if (const auto [File, Text] = Unit.textOf(Range); File)
      for (const UnitText::Branch &Each : File->Branches)
        if (Text.contains(Each))
          Branches.insert(&Each);
    addNames(Range);
  }

  void addNames(SourceRange Range) {
    const NameSet Names = Unit.activeNamesIn(Range);
    Words.insert_range(Names.keys());
    for (const StringRef Name : Names.keys())
      for (const SourceLocation Place : Unit.placesOfMacro(Name))
        Branches.insert_range(Unit.branchesAround(Place));
  }

  static bool isIntegerText(ArrayRef<StringRef> Body) {
    auto IsNumber = [](StringRef Text) {
      uint64_t Ignored = 0;
      return Text == "true" || Text == "false" ||
             to_integer(Text.rtrim("uUlL"), Ignored);
    };
    return any_of(Body, IsNumber) && all_of(Body, [&](StringRef Text) {
             return IsNumber(Text) ||
                    is_contained({"(", ")", "+", "-", "*", "<<"}, Text);
           });
  }

  SmallVector<StringRef> bodyOf(const MacroInfo &Macro) const {
    SmallVector<StringRef> Body;
    for (const Token &Each : Macro.tokens())
      Body.emplace_back(SM.getCharacterData(Each.getLocation()),
                        Each.getLength());
    return Body;
  }

  /// A test of the macro that the code takes as a value, if an #if can read it
  /// in every build.
  std::optional<std::string> valueOf(StringRef Name) const {
    if (Name.starts_with("__") || !Unit.isConfigurable(Name) ||
        !Unit.isMacro(Name))
      return std::nullopt;
    const MacroInfo *Macro = Unit.macroAt(Name, Kernel);
    // Its default comes after the kernel.
    if (!Macro)
      return ("!defined(" + Name + ")").str();
    const SmallVector<StringRef> Body = bodyOf(*Macro);
    auto GivesInteger = [&](SourceLocation Place) {
      const auto [Id, Offset] = SM.getDecomposedLoc(Place);
      const ArrayRef<RawToken> Parts =
          Unit.fileOf(Id)->Source.tokenAt(Offset).Parts;
      return isIntegerText(to_vector(
          map_range(Parts.drop_front(2), std::mem_fn(&RawToken::Text))));
    };
    if (Macro->isFunctionLike() || Reals.contains(Name) ||
        !isIntegerText(Body) || !all_of(Unit.placesOfMacro(Name), GivesInteger))
      return std::nullopt;
    return (Name + " == " + join(Body, "")).str();
  }

  /// Whether the word may tell sm_90a from sm_90, or sm_100f from sm_100.
  bool mayTellVariant(StringRef Name) const {
    const MacroInfo *Macro = Unit.macroAt(Name, Kernel);
    return Name.contains("ARCH_FEAT") || Name.contains("HAS_FEATURE") ||
           Name.ends_with("_SPECIFIC__") ||
           (Macro && !Macro->isBuiltinMacro() &&
            SM.isLocalSourceLocation(Macro->getDefinitionLoc()) &&
            SM.isInSystemHeader(Macro->getDefinitionLoc()) &&
            !SM.isInPredefinedFile(Macro->getDefinitionLoc()));
  }

  void addVariant(std::set<std::string> &Settings) const {
    const MacroInfo *Arch = Unit.macroAt("__CUDA_ARCH__", Kernel);
    int Number = 0;
    if (!Arch || !to_integer(join(bodyOf(*Arch), ""), Number))
      return;
    Settings.insert("__CUDA_ARCH__ == " + itostr(Number));
    auto Add = [&](const std::string &Name) {
      Settings.insert((Unit.macroAt(Name, Kernel) ? "defined(" : "!defined(") +
                      Name + ")");
    };
    if (Number >= 900)
      Add("__CUDA_ARCH_FEAT_SM" + itostr(Number / 10) + "_ALL");
    if (Number >= 1000)
      Add("__CUDA_ARCH_FAMILY_SPECIFIC__");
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
        Macro->tokens().front().is(tok::numeric_constant))
      return (Name + " == " + bodyOf(*Macro).front()).str();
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
    for (const StringRef Name : Words.keys())
      if (auto Setting = valueOf(Name))
        Settings.insert(std::move(*Setting));
    for (const UnitText::Branch *Each : Branches)
      for (const RawToken *Test : Each->Tests) {
        const ArrayRef<RawToken> Parts = Test->Parts;
        for (size_t At = 1; At < Parts.size(); ++At) {
          Unit.addExpansions(Parts[At].Text, Words);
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
    if (UsesLibrary || any_of(Words.keys(), [&](StringRef Name) {
          return mayTellVariant(Name);
        }))
      addVariant(Settings);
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

MacroSettingFinder::MacroSettingFinder(const ParsedUnit &Parsed)
    : Parsed(Parsed) {
  struct Finder : ConstDynamicRecursiveASTVisitor {
    std::multimap<const Decl *, const DeclRefExpr *> Found;
    bool VisitDeclRefExpr(const DeclRefExpr *Ref) override {
      if (Ref->hasExplicitTemplateArgs())
        Found.emplace(Ref->getDecl()->getCanonicalDecl(), Ref);
      return true;
    }
  } Visitor;
  Visitor.ShouldVisitTemplateInstantiations = true;
  traverseUserCode(Visitor, Parsed.Context);
  Instantiations = std::move(Visitor.Found);
}

std::set<std::string> MacroSettingFinder::of(ReachedFunctions Reached) const {
  const SourceManager &SM = Parsed.Context.getSourceManager();
  SettingReader Reader = {Parsed.Text, SM,
                          writtenAs(*Reached.front()).getBeginLoc()};
  NameFinder Names;
  Names.Found.insert_range(Reached);
  // The kernel's template arguments, and those of the templates that give them.
  Names.Templates.insert(Reached.front()->getCanonicalDecl());
  for (size_t Next = 0; Next < Names.Templates.size(); ++Next)
    for (const DeclRefExpr *Ref : make_second_range(
             make_range(Instantiations.equal_range(Names.Templates[Next])))) {
      Reader.addNames({Ref->getLAngleLoc(), Ref->getRAngleLoc()});
      for (const TemplateArgumentLoc &Each : Ref->template_arguments())
        Names.TraverseTemplateArgumentLoc(Each);
    }
  // It grows while it is read.
  for (size_t Next = 0; Next < Names.Found.size(); ++Next) {
    const NamedDecl *Each = Names.Found[Next];
    if (SM.isInSystemHeader(Each->getLocation())) {
      Reader.UsesLibrary |= !Each->getCanonicalDecl()->isFromASTFile() &&
                            !Each->isImplicit() &&
                            !SM.isLoadedSourceLocation(Each->getLocation());
      continue;
    }
    if (const auto *Record = dyn_cast<RecordDecl>(Each)) {
      for (const FieldDecl *Field : Record->fields())
        Reader.addNames(Field->getSourceRange());
      continue;
    }
    if (Each->getParentFunctionOrMethod()) {
      const auto *Local = dyn_cast<VarDecl>(Each);
      if (!Local || !Local->getType().isConstQualified())
        continue;
      Reader.addNames(Local->getSourceRange());
    } else if (const auto *Function = dyn_cast<FunctionDecl>(Each)) {
      // Its head has the annotation, whose own #if says nothing of the code.
      if (Function->doesThisDeclarationHaveABody() && Function->getBody())
        Reader.addText(Function->getBody()->getSourceRange());
      for (const ParmVarDecl *Parameter : Function->parameters())
        Reader.addText(Parameter->getSourceRange());
    } else {
      Reader.addText(Each->getSourceRange());
    }
    Names.TraverseDecl(Each);
  }
  for (const Expr *Each : Names.Reals) {
    const NameSet Words = Parsed.Text.activeNamesIn(Each->getSourceRange());
    Reader.Reals.insert_range(Words.keys());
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
    std::vector<const NamedDecl *> Found;
    bool TraverseStmt(const Stmt * /*Node*/) override { return true; }
    bool VisitDeclaratorDecl(const DeclaratorDecl *Each) override {
      if (!Each->hasAttr<CUDAGlobalAttr>() &&
          (Each->hasAttr<CUDADeviceAttr>() || Each->hasAttr<CUDASharedAttr>()))
        Found.push_back(Each);
      return true;
    }
  } Visitor;
  traverseUserCode(Visitor, Parsed.Context);
  for (const NamedDecl *Each : Visitor.Found) {
    NameSet Names = Parsed.Text.activeNamesIn(Each->getSourceRange());
    Names.insert_range(
        Parsed.Text.inactiveNamesIn(Each->getSourceRange()).keys());
    Holders.emplace_back(Each->getNameAsString(), std::move(Names));
  }

  NamesOfShared.insert("__shared__");
  for (bool Grows = true; std::exchange(Grows, false);)
    for (const auto &[Name, Mentions] : Holders)
      if (!NamesOfShared.contains(Name) &&
          any_of(NamesOfShared.keys(),
                 [&](StringRef Known) { return Mentions.contains(Known); }))
        Grows |= NamesOfShared.insert(Name).second;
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
                  return NamesOfShared.contains(Name) || IsUnread(Name);
                }) ||
         (Function.getIdentifier() && IsUnread(Function.getName())) ||
         anyNode(*Function.getBody(), [&](const Stmt &Node) {
           const auto *Call = dyn_cast<CallExpr>(&Node);
           const FunctionDecl *Callee =
               Call ? Call->getDirectCallee() : nullptr;
           return Callee && NamesOfShared.contains(Callee->getNameAsString()) &&
                  !FixedClasses(Function, Unit).otherCalleesOf(*Call).empty();
         });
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
