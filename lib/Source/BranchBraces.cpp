// Both of these open one block, and so only one of the braces counts:
//
//   #ifdef SERIAL
//   for (int k = 0; k < n; ++k) {
//   #else
//   for (int k = threadIdx.x; k < n; k += blockDim.x) {
//   #endif
//
// Those that count are the first to open and the last to close, so that a count
// takes in the text of all the branches.
#include "BranchBraces.h"

#include "llvm/ADT/STLExtras.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

/// The braces of some text that have no partner in it.
struct Unmatched {
  SmallVector<RawToken *, 2> Closing, Opening;

  void add(RawToken *Brace) {
    if (Brace->Kind == tok::l_brace)
      Opening.push_back(Brace);
    else if (Opening.empty())
      Closing.push_back(Brace);
    else
      Opening.pop_back();
  }
  auto all() const { return concat<RawToken *const>(Closing, Opening); }
  std::pair<size_t, size_t> counts() const {
    return {Closing.size(), Opening.size()};
  }
};

struct OpenIf {
  RawToken *Start = nullptr;
  SmallVector<Unmatched, 2> Branches = {{}};
  bool HasElse = false;

  BranchBraces classify() const {
    const auto Counts = map_range(Branches, std::mem_fn(&Unmatched::counts));
    if (!all_equal(Counts))
      return BranchBraces::Unlike;
    if (*Counts.begin() == Unmatched().counts())
      return BranchBraces::Balanced;
    return HasElse ? BranchBraces::Alike : BranchBraces::Unlike;
  }

  void closeInto(Unmatched &Outer) {
    Start->Branches = classify();
    if (Start->Branches == BranchBraces::Alike) {
      const Unmatched Counted = {Branches.back().Closing,
                                 Branches.front().Opening};
      for (const Unmatched &Each : Branches)
        for (RawToken *Brace : Each.all())
          if (!is_contained(Counted.all(), Brace))
            Brace->Braces = 0;
      Branches = {Counted};
    }
    for (const Unmatched &Each : Branches)
      for (RawToken *Brace : Each.all())
        Outer.add(Brace);
  }
};

} // namespace

void markBraces(MutableArrayRef<RawToken> Tokens) {
  SmallVector<OpenIf> Open(1);
  for (RawToken &Token : Tokens) {
    Token.Braces = static_cast<short>((Token.Kind == tok::l_brace) -
                                      (Token.Kind == tok::r_brace));
    if (Token.Braces) {
      Open.back().Branches.back().add(&Token);
    } else if (Token.Is == Directive::If) {
      Open.push_back({&Token});
    } else if (Token.Is == Directive::Else) {
      Open.back().Branches.emplace_back();
      Open.back().HasElse = Token.Parts.front().Text == "else";
    } else if (Token.Is == Directive::Endif && Open.size() > 1) {
      OpenIf Ended = Open.pop_back_val();
      Ended.closeInto(Open.back().Branches.back());
    }
  }
}

} // namespace regtrim
