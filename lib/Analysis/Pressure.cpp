// Adds up the lives of variables and of repeated loads.
#include "regtrim/Analysis/Pressure.h"

#include "regtrim/Analysis/ElementAccess.h"
#include "regtrim/Analysis/Operands.h"
#include "regtrim/Core/Figures.h"
#include "regtrim/Source/AstQueries.h"

using namespace clang;
using namespace llvm;

namespace regtrim {

static int registersFor(QualType Type, const ASTContext &Context) {
  if (Type->isIncompleteType() || Type->isDependentType())
    return 0;
  return static_cast<int>(std::min<uint64_t>(
      divideCeil(Context.getTypeSize(Type), 32), MostRegisters));
}

/// A value from outside a loop lives through all of it.
static unsigned endOfLife(Span Life, const BlockTree &Blocks) {
  unsigned End = Life.End;
  for (const Block *Around = &Blocks.innermostAround({Life.End, Life.End});
       Around && !Around->contains(Life.Begin); Around = Around->Parent)
    if (Around->Repeats)
      End = Around->End;
  return End;
}

Pressure::Pressure(const FunctionView &Function) {
  auto Hold = [&](Span Life, QualType Type) {
    const int Registers = registersFor(Type, Function.Context);
    Changes[Life.Begin] += Registers;
    Changes[endOfLife(Life, Function.Blocks) + 1] -= Registers;
  };
  for (const Local &Variable : Function.Variables.all()) {
    // A kernel's parameters stay in constant memory.
    if (Variable.Uses.empty() || !Variable.Decl->hasLocalStorage() ||
        (isa<ParmVarDecl>(Variable.Decl) && isKernel(Function.Decl)))
      continue;
    Hold({Variable.isInitialised() ? Variable.Offset
                                   : Variable.Uses.front().Offset,
          Variable.Uses.back().Offset},
         Variable.Decl->getType());
  }

  std::map<StringRef, std::pair<Span, QualType>> Elements;
  forEachExpression(Function, [&](const Expr &Node) {
    if (!isa<ArraySubscriptExpr>(Node) && !asElementAccess(&Node))
      return true;
    const Span Text = Function.Text.coverOf(Node.getSourceRange());
    Elements.try_emplace(Function.source().text(Text), Text, Node.getType())
        .first->second.first.End = Text.Begin;
    return false;
  });
  for (const auto &[Life, Type] : make_second_range(Elements))
    if (Life.Begin < Life.End)
      Hold(Life, Type);
}

int Pressure::peakIn(Span Part) const {
  int Live = 0, Peak = 0;
  for (const auto &[Offset, Change] : Changes) {
    if (Offset > Part.End)
      break;
    Live += Change;
    Peak = Offset <= Part.Begin ? Live : std::max(Peak, Live);
  }
  return Peak;
}

} // namespace regtrim
