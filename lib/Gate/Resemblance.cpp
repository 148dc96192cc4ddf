// Weighs the evidence that two kernels with different names are the same.
#include "Resemblance.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace regtrim {

std::string withoutLambdaNumbers(StringRef Name) {
  // `'lambda0'(int)`, Clang's `$_0`, and nvcc's `__nv_dl_tag<..., 1u>`.
  const StringRef Marks[] = {"'lambda", "$_"};
  std::string Plain;
  while (!Name.empty()) {
    const StringRef *Mark =
        find_if(Marks, [&](StringRef Each) { return Name.starts_with(Each); });
    const size_t Length = Mark == std::end(Marks) ? 1 : Mark->size();
    Plain += Name.take_front(Length);
    Name = Name.drop_front(Length);
    if (Mark != std::end(Marks))
      Name = Name.drop_while(isDigit);
  }
  if (Plain.find("__nv_dl_") == std::string::npos)
    return Plain;
  static const Regex TagNumber(", [0-9]+u>");
  while (TagNumber.match(Plain))
    Plain = TagNumber.sub(", u>", Plain);
  return Plain;
}

bool runsLambda(const KernelRecord &Kernel) {
  const StringRef Name = Kernel.Name;
  return Name.contains("'lambda") || Name.contains("$_") ||
         Name.contains("__nv_dl_");
}

/// The name that ends \p Text, less any parameters and template arguments.
static StringRef lastNameIn(StringRef Text) {
  Text.consume_back(" const");
  for (int Depth = 0; !Text.empty(); Text = Text.drop_back()) {
    const char Last = Text.back();
    if (!Depth && Last != ')' && Last != '>')
      break;
    Depth += (Last == ')' || Last == '>') - (Last == '(' || Last == '<');
  }
  return Text.substr(Text.find_last_of(" <:,") + 1);
}

std::string lambdaHostOf(const KernelRecord &Kernel) {
  if (!runsLambda(Kernel))
    return "";
  // nvcc may spell a lambda `__nv_dl_tag<void (*)(int), &host(int), 1u>`.
  static const Regex Tag("__nv_dl_[a-z_]*tag<[^&]*(&[,)][^&]*)*&\\(?"
                         "([^,()]+)");
  const StringRef Name = Kernel.Name;
  SmallVector<StringRef> Parts;
  const StringRef Host = Name.contains("__nv_") && Tag.match(Name, &Parts)
                             ? Parts[2]
                             : lastNameIn(Name.take_front(std::min(
                                   Name.find("::'lambda"), Name.find("::$_"))));
  return namesOfKernel(Name)[1] + " " + Host.str();
}

namespace {

/// More shared runs of tokens than two short statements have by chance.
constexpr unsigned ManySamples = 8;

/// What is compared of a kernel, worked out once.
struct Profile {
  const KernelRecord &Kernel;
  const std::vector<std::string> Names = namesOfKernel(Kernel.Name);
  const std::string Unnumbered = withoutLambdaNumbers(Kernel.Name);
  const std::string Host = lambdaHostOf(Kernel);
  const StringRef Label = Kernel.Identity.Label, Body = Kernel.Identity.Body;

  bool isLambda() const { return !Host.empty(); }
  StringRef qualifiedName() const { return Names[1]; }
  StringRef bareName() const { return Names[2]; }
  StringRef templateArguments() const {
    return StringRef(Unnumbered).split('<').second;
  }
};

/// As `flux` is to `flux_v2`, `compute_flux` and `Flux`.
bool areAlike(StringRef One, StringRef Other) {
  constexpr size_t Shortest = 4;
  if (One.size() > Other.size())
    std::swap(One, Other);
  return One.size() >= Shortest &&
         (Other.contains_insensitive(One) ||
          4 * One.edit_distance_insensitive(Other) < One.size());
}

/// What speaks for two kernels being one. Earlier members count for more.
struct Evidence {
  bool SameLabel = false;
  bool SameBareName = false; ///< Of kernels that are built from no callable.
  bool SimilarBodies = false;
  bool SameUnnumberedName = false;
  bool SameHost = false;
  bool SimilarNames = false;
  bool SameTemplateArguments = false;
  double Overlap = 0;
  bool SameParameters = false;
  bool SameFile = false;
  bool SameRegisters = false;
  /// Where nothing else decides, no regression is to be hidden.
  int AddedRegisters = 0;

  auto operator<=>(const Evidence &) const = default;
};

/// Absent if it is too little.
std::optional<Evidence> evidenceFor(const Profile &Old, const Profile &New) {
  const BodyOverlap Shared = overlapOf(Old.Body, New.Body);
  const bool HasCallable = Old.isLambda() || New.isLambda() ||
                           !Old.Label.empty() || !New.Label.empty();
  const Evidence Found = {
      .SameLabel = !Old.Label.empty() && Old.Label == New.Label,
      .SameBareName = !HasCallable && Old.bareName() == New.bareName(),
      // The second is a body that has grown around its old text.
      .SimilarBodies = Shared.OfBoth >= 0.4 || (Shared.OfSmaller >= 0.6 &&
                                                Shared.Samples >= ManySamples),
      .SameUnnumberedName = Old.Unnumbered == New.Unnumbered,
      .SameHost = Old.isLambda() && Old.Host == New.Host,
      .SimilarNames = HasCallable ? areAlike(Old.Label, New.Label)
                                  : areAlike(Old.bareName(), New.bareName()),
      .SameTemplateArguments =
          Old.templateArguments() == New.templateArguments(),
      .Overlap = Shared.OfBoth,
      .SameParameters = Old.Kernel.Parameters == New.Kernel.Parameters,
      .SameFile = sys::path::filename(Old.Kernel.File) ==
                  sys::path::filename(New.Kernel.File),
      .SameRegisters = Old.Kernel.Used.Registers == New.Kernel.Used.Registers,
      .AddedRegisters = New.Kernel.Used.Registers - Old.Kernel.Used.Registers};

  const bool BodiesKnown = !Old.Body.empty() && !New.Body.empty();
  bool IsEnough = Found.SameLabel || Found.SimilarBodies;
  if (HasCallable)
    IsEnough |= Found.SimilarNames && Shared.OfSmaller >= 0.25;
  else if (Old.qualifiedName() == New.qualifiedName())
    // These are two instantiations of one template, for different types.
    IsEnough = false;
  else
    IsEnough |=
        Found.SameBareName ||
        (Found.SimilarNames && (Found.SameParameters || Found.SameFile)) ||
        (Found.SameParameters && Found.SameFile &&
         (!BodiesKnown || Shared.OfSmaller >= 0.25));
  return IsEnough ? std::optional(Found) : std::nullopt;
}

/// Small kernels are alike by chance. Such a pair is made only where calling
/// one removed and the other added would hide a loss.
bool isWorthPairing(const KernelRecord &Old, const KernelRecord &New,
                    const Evidence &Found) {
  return runsLambda(Old) || Found.SameLabel || Found.SameBareName ||
         (Found.SimilarBodies &&
          overlapOf(Old.Identity.Body, New.Identity.Body).Samples >=
              ManySamples) ||
         regressionsOf(Old.Used, New.Used).inResources();
}

} // namespace

std::vector<KernelPair>
pairByResemblance(ArrayRef<const KernelRecord *> Old,
                  ArrayRef<const KernelRecord *> New,
                  function_ref<bool(KernelPair)> MayPair) {
  std::vector<Profile> Later;
  for (const KernelRecord *Each : New)
    Later.push_back({*Each});
  std::vector<std::pair<Evidence, KernelPair>> Candidates;
  for (const auto [From, Kernel] : enumerate(Old)) {
    const Profile Earlier = {*Kernel};
    for (const auto [To, Each] : enumerate(Later))
      if (Kernel->Arch == Each.Kernel.Arch && MayPair({From, To}))
        if (const auto Found = evidenceFor(Earlier, Each))
          Candidates.push_back({*Found, {From, To}});
  }
  stable_sort(Candidates, on_first<std::greater<>>());

  std::vector<KernelPair> Pairs;
  std::vector<bool> OldTaken(Old.size()), NewTaken(New.size());
  for (const auto &[Found, Both] : Candidates) {
    const auto [From, To] = Both;
    if (OldTaken[From] || NewTaken[To])
      continue;
    OldTaken[From] = NewTaken[To] = true;
    if (isWorthPairing(*Old[From], *New[To], Found))
      Pairs.push_back(Both);
  }
  return Pairs;
}

} // namespace regtrim
