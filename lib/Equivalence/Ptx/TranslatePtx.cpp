// Translates a kernel and the functions that it calls. Each function has its
// own registers and its own place in local memory, so none may be recursive.
#include "regtrim/Equivalence/Translate.h"

#include "../Run/Arithmetic.h"
#include "ExactProducts.h"
#include "Statement.h"
#include "regtrim/Support/Error.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regtrim::emu {
namespace ptx {
namespace {

constexpr size_t MostInstructions = 1'000'000, MostParameterBytes = 1 << 15,
                 DeepestScope = 256;

struct Parameter {
  Declaration As;
  uint64_t Address = 0;
};

struct Routine {
  StringRef Symbol;
  std::vector<Parameter> Results, Parameters;
  Operand ReturnAddress; ///< Absent for the kernel.
  uint32_t Entry = 0;
  std::vector<uint32_t> CallsOfIt;
  std::set<size_t> Callees;
};

/// The labels of a pair of braces, and the branches in it that lack a target.
struct LabelScope {
  StringMap<uint32_t> Labels;
  std::vector<std::pair<uint32_t, StringRef>> Branches;
};

std::vector<Parameter> parametersIn(StringRef Text) {
  std::vector<Parameter> Found;
  for (const StringRef Each :
       splitList(Text.split('(').second.split(')').first))
    for (const Declaration &Declared : parseDeclarations(Each))
      Found.push_back({Declared});
  return Found;
}

/// The one to three numbers after \p Directive, such as `.maxntid`.
std::optional<std::array<uint32_t, 3>> extentsAfter(StringRef Head,
                                                    StringRef Directive) {
  const auto Numbers =
      splitList(Head.split(Directive).second.split('\n').first);
  std::array<uint32_t, 3> Extents = {1, 1, 1};
  for (const auto [Each, Text] : zip(Extents, Numbers))
    if (Text.getAsInteger(10, Each) || Each - 1 >= 1024)
      return std::nullopt;
  return Numbers.empty() ? std::nullopt : std::optional(Extents);
}

/// The K of `add.u64 %rd1, %SPL, K`, which is how a variable of the frame is
/// named.
std::optional<uint32_t> frameOffsetIn(StringRef Text) {
  const auto Operands = splitList(Text);
  uint32_t Offset = 0;
  if (!Text.starts_with("add.u64") || Operands.size() != 3 ||
      !is_contained({"%SP", "%SPL"}, Operands[1]) ||
      Operands[2].getAsInteger(10, Offset))
    return std::nullopt;
  return Offset;
}

class KernelTranslator {
public:
  explicit KernelTranslator(const PtxModule &Module)
      : Module(Module), Known(Module, Made),
        Carry(Known.newRegister(/*IsWide=*/false)) {}

  Expected<Program> translate(StringRef Kernel) {
    if (!Module.headOf(Kernel).contains(".entry"))
      return failure("the PTX has no such kernel");
    addKernel(Kernel);
    for (size_t Number = 0; Number < Routines.size() && !isTooLarge(); ++Number)
      translateRoutine(Number);
    if (isTooLarge())
      return failure("its code or its arrays are too large");
    if (!Problem.empty())
      return failure("{0}", Problem);
    if (isRecursive())
      return failure("recursion is not modelled");
    for (const Routine &Each : Routines)
      for (const uint32_t Call : Each.CallsOfIt)
        Made.Code[Call].Target = Each.Entry;
    markExactProducts(Made);
    return std::move(Made);
  }

private:
  bool isTooLarge() const {
    return Known.isTooLarge() || Made.Code.size() > MostInstructions ||
           Scopes.size() > DeepestScope;
  }

  /// Whether anything is left when those that call nothing are removed in turn.
  bool isRecursive() const {
    std::set<size_t> Removed;
    for (size_t Before = ~size_t{0};
         std::exchange(Before, Removed.size()) != Removed.size();)
      for (const size_t Number : reverse(seq(Routines.size())))
        if (set_is_subset(Routines[Number].Callees, Removed))
          Removed.insert(Number);
    return Removed.size() < Routines.size();
  }

  void addKernel(StringRef Symbol) {
    const StringRef Head = Module.headOf(Symbol);
    Routine &Kernel = Routines.emplace_back(
        Routine{.Symbol = Symbol, .Parameters = parametersIn(Head)});
    uint64_t End = 0;
    for (Parameter &Each : Kernel.Parameters) {
      const uint64_t Begin = alignTo(End, Each.As.Alignment);
      End = SaturatingAdd(Begin, Each.As.Bytes);
      if (End > MostParameterBytes)
        Problem = "its parameters are too large";
      Each.Address = ParameterAddress + Begin;
      Made.Parameters.push_back({Lo_32(Begin), Lo_32(Each.As.Bytes)});
    }
    Made.RequiredBlock = extentsAfter(Head, ".reqntid");
    if (const auto Most = extentsAfter(Head, ".maxntid"))
      Made.MostThreads = (*Most)[0] * (*Most)[1] * (*Most)[2];
  }

  size_t routineNamed(StringRef Symbol) {
    const auto [Found, IsNew] =
        RoutineNumbers.try_emplace(Symbol, Routines.size());
    if (!IsNew)
      return Found->second;
    const StringRef Head = Module.headOf(Symbol).split(".func").second.ltrim();
    const bool HasResult = Head.starts_with("(");
    Routine &New = Routines.emplace_back(Routine{
        .Symbol = Symbol,
        .Results = parametersIn(HasResult ? Head : ""),
        .Parameters = parametersIn(HasResult ? Head.split(')').second : Head),
        .ReturnAddress = Known.newRegister(/*IsWide=*/false)});
    for (Parameter &Each : concat<Parameter>(New.Results, New.Parameters))
      Each.Address = Known.newLocal(alignTo(Each.As.Bytes, 4));
    return Found->second;
  }

  void openScope() {
    Known.open();
    Scopes.emplace_back();
  }

  void closeScope() {
    Known.close();
    const LabelScope Closed = std::move(Scopes.back());
    Scopes.pop_back();
    for (const auto &[At, Label] : Closed.Branches)
      if (const auto Found = Closed.Labels.find(Label);
          Found != Closed.Labels.end())
        Made.Code[At].Target = Found->second;
      else if (Scopes.empty())
        Problem = formatv("the PTX has no label '{0}'", Label);
      else
        Scopes.back().Branches.emplace_back(At, Label);
  }

  /// A function's variables share one array, each from where its address is
  /// taken.
  void divideFrame(const Declaration &Frame,
                   ArrayRef<PtxStatement> Statements) {
    std::set<uint32_t> Starts;
    for (const PtxStatement &Each : Statements)
      if (const auto Offset = frameOffsetIn(Each.Text);
          Offset && *Offset < Frame.Bytes)
        Starts.insert(*Offset);
    const auto Address = Known.find(Frame.Name);
    uint32_t End = Frame.Bytes;
    for (const uint32_t Start : reverse(Starts)) {
      if (!Address || Made.FrameObjects.size() == MostFrameObjects)
        return;
      Made.FrameObjects.push_back(
          {Lo_32(Address->Value) + Start, std::exchange(End, Start) - Start});
      FrameObjects[Start] = Made.FrameObjects.size();
    }
  }

  void translateRoutine(size_t Number) {
    Current = Number;
    Routines[Number].Entry = Made.Code.size();
    openScope();
    for (const Parameter &Each : concat<Parameter>(Routines[Number].Results,
                                                   Routines[Number].Parameters))
      Known.declareAt(Each.As, Each.Address);
    StringRef LastLabel;
    using Kind = PtxStatement::Kind;
    const auto Statements = Module.statementsOf(Routines[Number].Symbol);
    FrameObjects.clear();
    for (const PtxStatement &Each : Statements) {
      if (isTooLarge())
        return;
      if (Each.Is == Kind::Instruction)
        translateInstruction(Each);
      else if (Each.Is == Kind::Label)
        Scopes.back().Labels[LastLabel = Each.Text] = Made.Code.size();
      else if (Each.Is == Kind::Open)
        openScope();
      else if (Each.Is == Kind::Close && Scopes.size() > 1)
        closeScope();
      else if (StringRef List = Each.Text; List.consume_front(".branchtargets"))
        JumpTables[LastLabel] = List;
      else
        for (const Declaration &Declared : parseDeclarations(Each.Text)) {
          Known.declare(Declared);
          if (Declared.Space == "local" &&
              Declared.Name.starts_with("__local_depot"))
            divideFrame(Declared, Statements);
        }
    }
    translateInstruction({.Text = "ret"});
    while (!Scopes.empty())
      closeScope();
  }

  void translateInstruction(const PtxStatement &Source) {
    SmallVector<StringRef> Words;
    SplitString(Source.Text, Words);
    // A cap in a framework's policy renames the kernel, and so its parameters.
    const std::string Text = join(Words, " "),
                      Parameter = (Routines.front().Symbol + "_param_").str();
    Made.Origins.push_back({join(split(Text, Parameter), "<kernel>_param_"),
                            Source.Where, Source.Line});
    Statement S(Source.Text, Known, Made);
    Branches.clear();
    Call.reset();
    if (!translateControl(S) && !translateMove(S) && !translateAccess(S) &&
        !translateTexture(S) && !translateChoice(S) && !translateCollective(S))
      if (const Type Of = S.takeType();
          !(isFloat(Of) ? translateFloat(S, Of)
                        : translateInteger(S, Of, Carry)))
        S.refuse();
    if (!S.finish())
      return;
    if (const auto Offset = frameOffsetIn(Source.Text);
        Offset && FrameObjects.contains(*Offset) && !Made.Code.empty() &&
        Made.Code.back().Does == Op::Add)
      Made.Code.back().Args[1] =
          number(*Offset + (FrameObjects[*Offset] << FrameObjectShift));
    append_range(Scopes.back().Branches, Branches);
    if (Call) {
      Routines[Current].Callees.insert(Call->first);
      Routines[Call->first].CallsOfIt.push_back(Call->second);
      Made.JumpTargets[Call->second + 1] = Call->second + 1;
    }
  }

  void branch(Statement &S, StringRef Label, Operand Guard = {}) {
    Branches.emplace_back(Made.Code.size(), Label);
    S.emit({.Does = Op::Branch, .Guard = Guard});
  }

  bool translateControl(Statement &S) {
    if (!is_contained({"bra", "brx", "call", "ret", "exit", "trap"}, S.Name))
      return false;
    S.take("uni");
    const Operand Return = Routines[Current].ReturnAddress;
    if (S.Name == "bra") {
      branch(S, S.text(0));
    } else if (S.Name == "brx" && S.take("idx") &&
               JumpTables.contains(S.text(1))) {
      const auto Labels = splitList(JumpTables[S.text(1)]);
      for (const auto [Number, Label] : enumerate(Labels))
        branch(
            S, Label,
            Number + 1 == Labels.size()
                ? Operand()
                : S.compute({.Does = Op::Compare,
                             .Args = {S.source(0, Type::U32), number(Number)},
                             .Accepts = Equal,
                             .IsCondition = true}));
    } else if (S.Name == "brx") {
      S.refuse();
    } else if (S.Name == "call") {
      call(S);
    } else if (S.Name == "ret" && Return.exists()) {
      S.emit({.Does = Op::Jump, .Args = {Return}});
    } else {
      S.emit({.Does = S.Name == "trap" ? Op::Trap : Op::Exit});
    }
    return true;
  }

  /// Between the variables that a call names and those of the callee.
  void copy(Statement &S, ArrayRef<StringRef> Own, ArrayRef<Parameter> Theirs,
            bool Receives) {
    if (Own.size() != Theirs.size())
      return S.refuse();
    for (const auto [Name, Other] : zip(Own, Theirs)) {
      if (Known.bytesOf(Name) != Other.As.Bytes ||
          Other.As.Bytes > MostParameterBytes)
        return S.refuse();
      const Operand Here = S.source(Name, Type::U64),
                    There = number(Other.Address);
      const Type Of = Other.As.Bytes % 8 ? Type::U32 : Type::U64;
      for (int64_t Offset = 0; std::cmp_less(Offset, Other.As.Bytes);
           Offset += bitsOf(Of) / 8)
        S.emit({.Does = Op::Store,
                .Of = Of,
                .Args = {Receives ? Here : There,
                         S.compute({.Does = Op::Load,
                                    .Of = Of,
                                    .Args = {Receives ? There : Here},
                                    .Offset = Offset})},
                .Offset = Offset});
    }
  }

  void call(Statement &S) {
    const size_t HasResults = S.text(0).starts_with("(");
    const StringRef Symbol = S.text(HasResults);
    const auto Results = membersOf(HasResults ? S.text(0) : "");
    const auto Passed = membersOf(
        S.Operands.size() > HasResults + 1 ? S.text(HasResults + 1) : "");
    if (Symbol == "__assertfail")
      return S.emit({.Does = Op::Trap});
    if (Symbol == "vprintf" && Passed.size() == 2) {
      auto Load = [&](StringRef Name) {
        return S.compute(Op::Load, Type::U64, S.source(Name, Type::U64));
      };
      return S.emit(
          {.Does = Op::Print, .Args = {Load(Passed[0]), Load(Passed[1])}});
    }
    if (!Module.headOf(Symbol).contains(".func"))
      return S.refuse();
    const size_t Callee = routineNamed(Symbol);
    copy(S, Passed, Routines[Callee].Parameters, /*Receives=*/false);
    S.assign(Routines[Callee].ReturnAddress, number(Made.Code.size() + 2));
    Call.emplace(Callee, Made.Code.size());
    S.emit({.Does = Op::Branch});
    if (HasResults)
      copy(S, Results, Routines[Callee].Results, /*Receives=*/true);
  }

  const PtxModule &Module;
  Program Made;
  Names Known;
  const Operand Carry;
  std::vector<Routine> Routines; ///< The kernel first.
  StringMap<size_t> RoutineNumbers;
  size_t Current = 0;
  std::vector<LabelScope> Scopes;
  StringMap<StringRef> JumpTables;
  std::map<uint32_t, uint32_t> FrameObjects; ///< Their numbers, by offset.
  std::string Problem;

  // Of the instruction at hand, until it is known to be modelled.
  std::vector<std::pair<uint32_t, StringRef>> Branches;
  std::optional<std::pair<size_t, uint32_t>>
      Call; ///< The callee, and the branch.
};

} // namespace
} // namespace ptx

Expected<Program> translatePtx(const PtxModule &Module, StringRef Kernel) {
  return ptx::KernelTranslator(Module).translate(Kernel);
}

} // namespace regtrim::emu
