// Reads layouts from Clang's types, for the replay to compare memory by.
#include "regtrim/Frontend/Layouts.h"

#include "regtrim/Source/AstQueries.h"
#include "clang/AST/RecordLayout.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <set>

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// These keep a linked structure or a table of pointers from taking over.
constexpr int DeepestPointer = 2;
constexpr size_t MostPointers = 256;

class LayoutReader {
public:
  static ValueLayout read(QualType Type, const ASTContext &Context,
                          int Depth = 0) {
    LayoutReader Reader(Context, Depth);
    if (!isSized(Type))
      return {};
    Reader.Result.Size = Context.getTypeSizeInChars(Type).getQuantity();
    Reader.add(Type, 0, "");
    if (Reader.Kinds.size() == 1)
      Reader.Result.Element = *Reader.Kinds.begin();
    return std::move(Reader.Result);
  }

private:
  LayoutReader(const ASTContext &Context, int Depth)
      : Context(Context), Depth(Depth) {}

  static bool isSized(QualType Type) {
    const RecordDecl *Record =
        Type->getBaseElementTypeUnsafe()->getAsRecordDecl();
    return !Type->isDependentType() && !Type->containsErrors() &&
           !Type->isIncompleteType() && !Type->isFunctionType() &&
           Type->isConstantSizeType() && (!Record || !Record->isInvalidDecl());
  }

  ElementType numberKind(QualType Type) const {
    using enum ElementType;
    if (const RecordDecl *Record = Type->getAsRecordDecl())
      return StringSwitch<ElementType>(Record->getNameAsString())
          .Case("__half", Half)
          .Case("__nv_bfloat16", BFloat)
          .Default(Unknown);
    const uint64_t Bits = Context.getTypeSize(Type);
    if (Type->isRealFloatingType())
      return Bits == 64               ? Double
             : Bits == 32             ? Float
             : Type->isBFloat16Type() ? BFloat
             : Bits == 16             ? Half
                                      : Unknown;
    if (Type->isIntegralOrEnumerationType())
      return Bits == 64   ? Int64
             : Bits == 32 ? Int32
             : Bits == 16 ? Int16
             : Bits == 8  ? Int8
                          : Unknown;
    return Unknown;
  }

  void add(QualType Type, uint64_t Offset, const std::string &Path) {
    if (!isSized(Type)) {
      Kinds.insert(ElementType::Unknown);
    } else if (const auto *Array = Context.getAsConstantArrayType(Type)) {
      const uint64_t Step =
          Context.getTypeSizeInChars(Array->getElementType()).getQuantity();
      const size_t Before = Result.Pointers.size();
      // Later elements add nothing, unless there are pointers in them.
      for (uint64_t Index = 0;
           Index < std::min<uint64_t>(Array->getZExtSize(), MostPointers) &&
           (!Index || Result.Pointers.size() > Before);
           ++Index)
        add(Array->getElementType(), Offset + (Index * Step),
            formatv("{0}[{1}]", Path, Index));
    } else if (const auto *Complex = Type->getAs<ComplexType>()) {
      add(Complex->getElementType(), Offset, Path);
    } else if (const RecordDecl *Record = Type->getAsRecordDecl();
               Record && numberKind(Type) == ElementType::Unknown) {
      addMembers(*Record->getDefinition(), Offset, Path);
    } else {
      Kinds.insert(numberKind(Type));
      if (Type->isPointerOrReferenceType() && Depth < DeepestPointer &&
          Result.Pointers.size() < MostPointers)
        Result.Pointers.push_back(
            {Offset, Path, read(Type->getPointeeType(), Context, Depth + 1)});
    }
  }

  void addMembers(const RecordDecl &Record, uint64_t Offset,
                  const std::string &Path) {
    const ASTRecordLayout &Layout = Context.getASTRecordLayout(&Record);
    if (const auto *Class = dyn_cast<CXXRecordDecl>(&Record)) {
      if (Class->isDynamicClass())
        Kinds.insert(ElementType::Unknown);
      for (const CXXBaseSpecifier &Base : Class->bases())
        if (!Base.isVirtual())
          add(Base.getType(),
              Offset +
                  Layout
                      .getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())
                      .getQuantity(),
              Path);
    }
    for (const FieldDecl *Field : Record.fields())
      add(Field->getType(),
          Offset + (Layout.getFieldOffset(Field->getFieldIndex()) / CHAR_BIT),
          Field->getName().empty() ? Path
                                   : Path + "." + Field->getName().str());
  }

  const ASTContext &Context;
  const int Depth;
  ValueLayout Result;
  std::set<ElementType> Kinds;
};

void addVariables(const DeclContext &Scope,
                  std::map<std::string, ValueLayout> &Layouts) {
  for (const Decl *Each : Scope.decls())
    if (isa<NamespaceDecl, LinkageSpecDecl>(Each))
      addVariables(*cast<DeclContext>(Each), Layouts);
    else if (const auto *Variable = dyn_cast<VarDecl>(Each);
             Variable && !Variable->isInvalidDecl() &&
             (Variable->hasAttr<CUDADeviceAttr>() ||
              Variable->hasAttr<CUDAConstantAttr>()))
      Layouts[Variable->getQualifiedNameAsString()] =
          LayoutReader::read(Variable->getType(), Variable->getASTContext());
}

} // namespace

std::vector<std::pair<std::string, ValueLayout>>
layoutsOfParameters(const FunctionDecl &Kernel) {
  std::vector<std::pair<std::string, ValueLayout>> Layouts;
  if (!Kernel.isInvalidDecl())
    for (const ParmVarDecl *Each : Kernel.parameters())
      Layouts.emplace_back(
          Each->getName().empty() ? "parameter " + utostr(Layouts.size() + 1)
                                  : Each->getName().str(),
          LayoutReader::read(Each->getType(), Kernel.getASTContext()));
  return Layouts;
}

std::map<std::string, ValueLayout>
layoutsOfVariables(const ASTContext &Context) {
  std::map<std::string, ValueLayout> Layouts;
  addVariables(*Context.getTranslationUnitDecl(), Layouts);
  return Layouts;
}

std::set<std::string> settableVariables(ASTContext &Context) {
  struct Finder : ConstDynamicRecursiveASTVisitor {
    std::set<std::string> Names;
    bool VisitVarDecl(const VarDecl *Each) override {
      // A function's static variable keeps what an earlier launch stored.
      const auto *Owner = dyn_cast<FunctionDecl>(Each->getDeclContext());
      const bool IsOnDevice = Each->hasAttr<CUDADeviceAttr>() ||
                              Each->hasAttr<CUDAConstantAttr>() ||
                              (Each->isStaticLocal() && Owner &&
                               (Owner->hasAttr<CUDADeviceAttr>() ||
                                Owner->hasAttr<CUDAGlobalAttr>()));
      if (IsOnDevice && !Each->getType().isConstant(Each->getASTContext()))
        Names.insert(Each->getNameAsString());
      return true;
    }
  } Visitor;
  traverseUserCode(Visitor, Context);
  return std::move(Visitor.Names);
}

} // namespace regtrim
