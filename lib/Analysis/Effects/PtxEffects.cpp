// What an `asm` statement does, read from its instructions.
#include "ReviewedEffects.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"

using namespace llvm;

namespace regtrim {
namespace {

constexpr ReviewedNames Instructions[] = {
    {.Names =
         "abs add addc and bfe bfi bfind bmsk bra brev clz cnot copysign cos "
         "cvt div dp2a dp4a ex2 fma fns lg2 lop3 mad mad24 madc max min mov "
         "mul mul24 neg "
         "not or popc prmt rcp rem rsqrt sad selp set setp shf shl shr sin "
         "slct "
         "sqrt sub subc szext tanh testp xor vabsdiff vabsdiff2 vabsdiff4 vadd "
         "vadd2 vadd4 vavrg2 vavrg4 vmad vmax vmax2 vmax4 vmin vmin2 vmin4 "
         "vset "
         "vset2 vset4 vshl vshr vsub vsub2 vsub4 createpolicy",
     .Does = {}},
    {.Names = "ld ldu prefetch prefetchu cvta isspacep",
     .Does = {.UsesGlobals = true}},
    {.Names = "st", .Does = {.WritesMemory = true, .UsesGlobals = true}},
    {.Names = "tex tld4 txq suld suq",
     .Does = {.UsesTextures = true, .UsesGlobals = true}},
    {.Names = "sust sured",
     .Does = {.Communicates = true,
              .UsesTextures = true,
              .WritesMemory = true,
              .UsesGlobals = true}},
    {.Names = "atom red fence membar cp nanosleep",
     .Does = {.Communicates = true, .WritesMemory = true, .UsesGlobals = true}},
    {.Names = "activemask bar barrier elect ldmatrix match mbarrier mma "
              "movmatrix redux "
              "shfl stmatrix vote wgmma wmma",
     .Does = {.Synchronises = true,
              .Communicates = true,
              .WritesMemory = true,
              .UsesGlobals = true,
              .ReadsThread = true}},
    {.Names = "setmaxnreg",
     .Does = {.Synchronises = true, .SetsRegisterCount = true}},
    {.Names = "brkpt exit ret trap", .Does = {.Exits = true}},
};

constexpr ReviewedNames SpecialRegisters[] = {
    {.Names = "tid laneid lanemask_eq lanemask_ge lanemask_gt lanemask_le "
              "lanemask_lt",
     .Does = {.ReadsThread = true, .ReadsLaunch = true}},
    {.Names =
         "ntid ctaid nctaid clusterid nclusterid cluster_ctaid cluster_nctaid "
         "cluster_ctarank cluster_nctarank dynamic_smem_size WARP_SZ envreg1 "
         "envreg2 reserved_smem_offset_0 reserved_smem_offset_1",
     .Does = {.ReadsLaunch = true}},
    {.Names = "clock clock_hi clock64 globaltimer globaltimer_hi "
              "globaltimer_lo smid "
              "nsmid warpid nwarpid",
     .Does = {.ReadsThread = true, .ReadsClock = true}},
};

Effects lookUp(ArrayRef<ReviewedNames> Table, StringRef Name) {
  return findEffects(Table, Name).value_or(Effects::unlisted());
}

bool isInPtxWord(char Letter) {
  return isAlnum(Letter) || StringRef("_$%.=").contains(Letter);
}

/// Words, with their dots, and single other characters. Comments are dropped.
SmallVector<StringRef> tokensOf(StringRef Code) {
  SmallVector<StringRef> Tokens;
  while (!(Code = Code.ltrim()).empty()) {
    if (Code.starts_with("//") || Code.starts_with("/*")) {
      Code = Code.split(Code[1] == '/' ? "\n" : "*/").second;
      continue;
    }
    size_t Size = Code.take_while(isInPtxWord).size();
    // As in `ld.shared::cta` and `ld.L1::evict_last`.
    while (Size && Code.substr(Size).starts_with("::"))
      Size += 2 + Code.substr(Size + 2).take_while(isInPtxWord).size();
    Tokens.push_back(Code.take_front(std::max<size_t>(Size, 1)));
    Code = Code.drop_front(Tokens.back().size());
  }
  return Tokens;
}

/// A register, a label or a symbol, without `%` or a suffix like `.x`; empty
/// for a number, an operand of the statement, or punctuation.
StringRef nameIn(StringRef Token) {
  const StringRef Name = Token.ltrim('%').split('.').first;
  return Name.empty() || Name == "_" || isDigit(Name.front()) ||
                 !isInPtxWord(Name.front())
             ? ""
             : Name;
}

class PtxReader {
public:
  Effects read(ArrayRef<StringRef> Tokens) {
    while (!Tokens.empty()) {
      if (is_contained({"{", "}", ";"}, Tokens.front())) {
        const StringRef Mark = Tokens.consume_front();
        Depth += (Mark == "{") - (Mark == "}");
        SharesState |= Depth < 0;
      } else if (Tokens.size() > 1 && Tokens[1] == ":") {
        Declared.insert(nameIn(Tokens.front()));
        Tokens = Tokens.drop_front(2);
      } else {
        const ArrayRef<StringRef> Line =
            Tokens.take_until([](StringRef Each) { return Each == ";"; });
        readLine(Line);
        Tokens = Tokens.drop_front(Line.size());
      }
    }
    for (const StringRef Name : Named)
      if (!Declared.contains(Name) &&
          !Numbered.contains(Name.rtrim("0123456789")))
        Does |= lookUp(SpecialRegisters, Name);
    if (SharesState || Depth || (SetsCarry && !ReadsCarry))
      Does |= Effects::unlisted();
    return Does;
  }

private:
  void readLine(ArrayRef<StringRef> Line) {
    if (Line.front() == ".pragma")
      return;
    if (Line.front().starts_with(".reg")) {
      // Outside braces, the registers are there for later statements.
      SharesState |= !Depth;
      for (const auto [Index, Token] : enumerate(Line))
        (Index + 1 < Line.size() && Line[Index + 1] == "<" ? Numbered
                                                           : Declared)
            .insert(nameIn(Token));
      return;
    }
    // The guard, as in `@!p`.
    const size_t Guard = Line.front() != "@"                 ? 0
                         : Line.size() > 1 && Line[1] == "!" ? 3
                                                             : 2;
    for (const auto [Index, Token] : enumerate(Line))
      if (Index != Guard && !nameIn(Token).empty())
        Named.push_back(nameIn(Token));
    readOpcode(Guard < Line.size() ? Line[Guard] : "");
  }

  void readOpcode(StringRef Opcode) {
    SmallVector<StringRef> Parts;
    Opcode.split(Parts, '.');
    Does |= Parts.front() == "call" ? Effects::unknownCall()
                                    : lookUp(Instructions, Parts.front());
    // Only the listed forms of a load or a store are plain ones.
    if (is_contained({"ld", "st"}, Parts.front()))
      Does.Communicates |= !all_of(drop_begin(Parts), [](StringRef Part) {
        return is_contained({"global", "shared", "shared::cta", "local",
                             "const", "weak", "nc", "ca", "cs", "wb"},
                            Part) ||
               Part.starts_with("L1::") || Part.starts_with("L2::") ||
               (Part.size() > 1 && StringRef("bsufv").contains(Part[0]) &&
                all_of(Part.drop_front(), llvm::isDigit));
      });
    if (is_contained({"addc", "subc", "madc"}, Parts.front())) {
      SharesState |= !SetsCarry;
      ReadsCarry = true;
    }
    if (is_contained(Parts, "cc")) {
      SetsCarry = true;
      ReadsCarry = false;
    }
  }

  Effects Does = {.RunsAsm = true};
  StringSet<> Declared, Numbered;
  SmallVector<StringRef> Named;
  int Depth = 0;
  bool SetsCarry = false, ReadsCarry = false;
  /// It shares a scope, a register or the carry flag with another statement.
  bool SharesState = false;
};

} // namespace

Effects effectsOfPtx(StringRef Code) {
  return PtxReader().read(tokensOf(Code));
}

} // namespace regtrim
