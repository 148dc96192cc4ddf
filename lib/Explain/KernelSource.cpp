// Reads a kernel's parameters and functions from the AST.
#include "regtrim/Explain/KernelSource.h"

#include "Statements.h"
#include "regtrim/Analysis/CallGraph.h"
#include "regtrim/Frontend/Functions.h"
#include "regtrim/Frontend/Indexer.h"
#include "regtrim/Source/FunctionText.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/RecordLayout.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

void addFields(QualType Type, ParameterField Whole, const ASTContext &Context,
               std::vector<ParameterField> &Into) {
  Whole.Bytes = bytesOf(Type, Context);
  const RecordDecl *Record = Type->getAsRecordDecl();
  if (!Record || Record->isInvalidDecl() || Record->isUnion()) {
    Whole.IsPointer = Type->getBaseElementTypeUnsafe()->isPointerType();
    Whole.Text += Type->isArrayType() ? "[]" : "";
    return Into.push_back(std::move(Whole));
  }
  const auto *Class = dyn_cast<CXXRecordDecl>(Record);
  const ASTRecordLayout &Layout = Context.getASTRecordLayout(Record);
  // Only nvcc knows how it lays out a closure.
  if (Class && Class->isLambda())
    return;
  if (Class)
    for (const CXXBaseSpecifier &Base : Class->bases())
      if (!Base.isVirtual()) {
        ParameterField Part = Whole;
        Part.Offset +=
            Layout.getBaseClassOffset(Base.getType()->getAsCXXRecordDecl())
                .getQuantity();
        addFields(Base.getType(), Part, Context, Into);
      }
  for (const FieldDecl *Field : Record->fields()) {
    const std::string Name = Field->getNameAsString();
    const auto Offset = static_cast<unsigned>(
        Whole.Offset + Layout.getFieldOffset(Field->getFieldIndex()) / 8);
    addFields(Field->getType(), {Offset, 0, Whole.Text + "." + Name, Name},
              Context, Into);
  }
}

std::vector<ParameterField> parametersOf(const FunctionDecl &Kernel) {
  const ASTContext &Context = Kernel.getASTContext();
  std::vector<ParameterField> Fields;
  unsigned Offset = 0;
  for (const ParmVarDecl *Each : Kernel.parameters()) {
    const QualType Type = Each->getType();
    const int Bytes = Each->isInvalidDecl() ? 0 : bytesOf(Type, Context);
    if (!Bytes)
      break;
    Offset = alignTo(Offset, Context.getTypeAlignInChars(Type).getQuantity());
    const std::string Name = Each->getNameAsString();
    addFields(Type, {Offset, 0, Name, Name}, Context, Fields);
    Offset += Bytes;
  }
  return Fields;
}

SourceSpan spanOf(const FunctionDecl &Function) {
  const SourceManager &SM = Function.getASTContext().getSourceManager();
  const FunctionDecl &Written = writtenAs(Function);
  const Location Name = locate(Function);
  const SourceLocation End = Function.getBody()->getEndLoc();
  return {Name.File,
          isLambdaCallOperator(&Function) ? "a lambda"
                                          : Function.getNameAsString(),
          std::min(Name.Line, SM.getExpansionLineNumber(Written.getBeginLoc())),
          SM.getExpansionLineNumber(SM.getExpansionRange(End).getEnd())};
}

KernelSource read(const FunctionDecl &Kernel, const ParsedUnit &Parsed,
                  CallGraph &Calls) {
  const SourceManager &SM = Parsed.Context.getSourceManager();
  KernelSource Source;
  Source.Parameters = parametersOf(Kernel);
  for (const FunctionDecl *Function : Calls.reachableFrom(Kernel)) {
    if (Function->isImplicit() || Function->isDefaulted() ||
        !Parsed.Text.fileOf(
            SM.getFileID(SM.getExpansionLoc(Function->getLocation()))))
      continue;
    const SourceSpan &Span = Source.Functions.emplace_back(spanOf(*Function));
    for (StatementFacts &Each : statementsOf(*Function)) {
      // Such as one in a file that the body includes.
      if (Each.Where.Line < Span.First || Each.LastLine > Span.Last)
        continue;
      Each.Where.File = Span.File;
      for (unsigned Line = Each.Where.Line; Line <= Each.LastLine; ++Line)
        Source.StatementsByLine[{Span.File, Line}].push_back(
            Source.Statements.size());
      Source.Statements.push_back(std::move(Each));
    }
  }
  return Source;
}

/// nvcc and Clang mangle lambdas and dependent types differently, so less of
/// the name will do while that still means one kernel.
const FunctionDecl *
findKernel(const KernelName &Wanted,
           ArrayRef<std::pair<KernelName, const FunctionDecl *>> Kernels) {
  for (const auto Part : {&KernelName::Signature, &KernelName::Instance,
                          &KernelName::Qualified}) {
    const auto Matches =
        to_vector(make_filter_range(Kernels, [&](const auto &Each) {
          return Each.first.*Part == Wanted.*Part;
        }));
    if (Matches.size() == 1)
      return Matches.front().second;
  }
  return nullptr;
}

} // namespace

std::vector<const StatementFacts *>
KernelSource::at(const Location &Where) const {
  std::vector<const StatementFacts *> Found;
  if (const auto Line = StatementsByLine.find(Where);
      Line != StatementsByLine.end())
    for (const size_t Number : Line->second)
      Found.push_back(&Statements[Number]);
  return Found;
}

std::vector<KernelSource> readKernelSources(const ParsedUnit &Parsed,
                                            ArrayRef<KernelName> Kernels) {
  std::vector<std::pair<KernelName, const FunctionDecl *>> Defined;
  for (const FunctionDecl *Each : definitionsIn(Parsed, Within::Everywhere))
    if (isKernel(*Each))
      Defined.emplace_back(nameOfKernel(*Each), Each);
  CallGraph Calls(Parsed.Text);
  std::vector<KernelSource> Result;
  for (const KernelName &Name : Kernels) {
    const FunctionDecl *Kernel = findKernel(Name, Defined);
    Result.push_back(Kernel ? read(*Kernel, Parsed, Calls) : KernelSource());
  }
  return Result;
}

} // namespace regtrim
