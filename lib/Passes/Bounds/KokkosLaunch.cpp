// Kokkos picks the block of a range, and of a team of size AUTO, within the
// bounds. A tile or a team of a stated size must fit in them.
#include "KokkosLaunch.h"

#include "PolicyOrigin.h"
#include "TeamSize.h"
#include "regtrim/Source/AstQueries.h"
#include "regtrim/Source/Lambdas.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

using Policy = KokkosLaunch::Policy;

/// A reduction starts from this block size, and no default tile is larger.
constexpr int UsualBlock = 256;

bool hasMember(const CXXRecordDecl &Class, StringRef Name) {
  return !Class.lookup(&Class.getASTContext().Idents.get(Name)).empty() ||
         any_of(Class.bases(), [&](const CXXBaseSpecifier &Base) {
           return hasMember(*Base.getType()->getAsCXXRecordDecl(), Name);
         });
}

/// The classes among the policy's arguments.
std::vector<const CXXRecordDecl *> traitsOf(const CXXRecordDecl *Class) {
  std::vector<const CXXRecordDecl *> Traits;
  if (const auto *Made =
          dyn_cast_or_null<ClassTemplateSpecializationDecl>(Class))
    for (const TemplateArgument &Pack : Made->getTemplateArgs().asArray())
      if (Pack.getKind() == TemplateArgument::Pack)
        for (const TemplateArgument &Each : Pack.pack_elements())
          if (const auto *Trait = Each.getAsType()->getAsCXXRecordDecl())
            Traits.push_back(Trait);
  return Traits;
}

/// Those of \p Operator and, as they share its edits, of its other
/// instantiations.
DenseSet<const Decl *> tagsOf(const FunctionDecl &Operator) {
  SmallVector<const FunctionDecl *> Instances = {&Operator};
  if (const FunctionTemplateDecl *Template = Operator.getPrimaryTemplate())
    copy_if(Template->specializations(), std::back_inserter(Instances),
            std::mem_fn(&FunctionDecl::isTemplateInstantiation));
  DenseSet<const Decl *> Tags;
  for (const FunctionDecl *Each : Instances)
    if (const CXXRecordDecl *Tag = tagOf(*Each))
      Tags.insert(Tag->getCanonicalDecl());
  return Tags;
}

bool runsKernel(const KernelToCap &Kernel, const PolicyCall &Launch,
                ArrayRef<const CXXRecordDecl *> Traits) {
  if (cast<CXXMethodDecl>(Kernel.Decl).getParent()->isLambda())
    return true;
  const auto Tags = tagsOf(Kernel.Decl);
  const ParmVarDecl *Last = Kernel.Decl.parameters().empty()
                                ? nullptr
                                : Kernel.Decl.parameters().back();
  const bool Reduces = Last &&
                       (Last->getType()->isLValueReferenceType() ||
                        Last->getType()->isPointerType()) &&
                       !Last->getType()->getPointeeType().isConstQualified();
  return (Launch.Callee != "parallel_for" || !Reduces) &&
         (Launch.Callee != "parallel_reduce" || Reduces) &&
         (!Tags.empty()
              ? any_of(Traits,
                       [&](auto *Each) {
                         return Tags.contains(Each->getCanonicalDecl());
                       })
              : all_of(Traits, [](const CXXRecordDecl *Each) {
                  return StringRef(Each->getQualifiedNameAsString())
                      .starts_with("Kokkos::");
                }));
}

bool isAuto(const Expr *Argument) {
  const CXXRecordDecl *Class = Argument->getType()->getAsCXXRecordDecl();
  return Class && Class->getName() == "AUTO_t";
}

/// Of a number, or of a list of them. Absent unless every build has the same.
std::optional<int> productOf(const Expr &Numbers, const PolicyCall &Launch,
                             const UnitText &Unit) {
  const auto *List = dyn_cast<InitListExpr>(Numbers.IgnoreImplicit());
  if (!List) {
    const std::optional<uint64_t> Size = fixedSizeOf(Numbers, Launch, Unit);
    return Size ? std::optional<int>(
                      std::min<uint64_t>(*Size, MostThreadsInBlock))
                : std::nullopt;
  }
  if (!List->getNumInits() || List->hasArrayFiller())
    return std::nullopt;
  int Product = 1;
  for (const Expr *Each : List->inits()) {
    const std::optional<int> Factor = productOf(*Each, Launch, Unit);
    if (!Factor)
      return std::nullopt;
    Product = std::min(Product * *Factor, MostThreadsInBlock);
  }
  return Product;
}

/// The threads of a tile or a team whose size, the product of \p Factors, is
/// not proven. A stated size counts unless they are visibly larger.
int mostThreadsOf(const KernelToCap &Kernel, ArrayRef<const Expr *> Factors) {
  const BlockSize &Block = Kernel.info().Launch.Block;
  int64_t Least = 1;
  for (const Expr *Each : Factors)
    if (Each)
      Least *= constantProductOf(*Each, /*Unknown=*/1, MostThreadsInBlock,
                                 Kernel.Decl.getASTContext());
  return Block.From == BlockSize::Source::Option &&
                 Kernel.info().Bound.Exists.isLegal() && Least <= Block.Threads
             ? Block.Threads
             : MostThreadsInBlock;
}

void readTeam(const KernelToCap &Kernel, const PolicyCall &Launch,
              KokkosLaunch &Into) {
  const UnitText &Unit = Kernel.Unit;
  const auto [Made, MayGetScratch] = originOfPolicy(Launch, Unit);
  const Expr *Team = Made ? argumentNamed(*Made, "team_size") : nullptr;
  const Expr *Lanes = Made ? argumentNamed(*Made, "vector_length") : nullptr;
  const bool IsLoop = Launch.Callee == "parallel_for";
  if (Made && (!Team || isAuto(Team))) {
    Into.Sizes = {UsualBlock, UsualBlock / 2};
  } else {
    const auto Members = Team ? productOf(*Team, Launch, Unit) : std::nullopt;
    const auto LaneCount =
        Lanes && !isAuto(Lanes) ? productOf(*Lanes, Launch, Unit) : 1;
    const uint64_t Threads =
        Members && LaneCount
            ? std::min(*Members * *LaneCount, MostThreadsInBlock)
            : mostThreadsOf(Kernel, {Team, Lanes});
    Into.Sizes = {static_cast<int>(
        IsLoop ? alignTo(Threads, WarpSize)
               : PowerOf2Ceil(std::max<uint64_t>(Threads, WarpSize)))};
  }
  // A size of -1 means AUTO too. In a reduction, `sum += 1` counts the threads.
  const bool IsStated =
      Team && !isAuto(Team) && fixedSizeOf(*Team, Launch, Unit);
  if (!IsStated && Into.Reorders.empty() &&
      !(IsLoop && ignoresTeamSize(Kernel)))
    Into.Reorders = "Kokkos may then give it teams of another size";

  const CXXRecordDecl &Class = *cast<CXXMethodDecl>(Kernel.Decl).getParent();
  Into.MayHaveScratch = MayGetScratch || hasMember(Class, "team_shmem_size") ||
                        hasMember(Class, "shmem_size");
  // Room for one large block limits the registers too.
  for (const int Larger : {384, 512, 640, 768, 896, 1024})
    if (Into.MayHaveScratch && Larger > Into.Sizes.front())
      Into.Sizes.push_back(Larger);
}

void readTiles(const KernelToCap &Kernel, const PolicyCall &Launch,
               KokkosLaunch &Into) {
  const CXXConstructExpr *Made = originOfPolicy(Launch, Kernel.Unit).Made;
  const Expr *Tile = Made ? argumentNamed(*Made, "tile") : nullptr;
  const int Unproven = mostThreadsOf(Kernel, Tile);
  const int Threads =
      Tile   ? productOf(*Tile, Launch, Kernel.Unit).value_or(Unproven)
      : Made ? UsualBlock
             : Unproven;
  if (Launch.Callee != "parallel_for") {
    Into.Sizes = {
        std::max(UsualBlock, static_cast<int>(PowerOf2Ceil(Threads)))};
    return;
  }
  // A bound above the tile only widens the choice of caps.
  Into.Sizes = {static_cast<int>(alignTo(Threads, WarpSize))};
  for (const int Larger : {256, 384, 320, 448})
    if (Larger > Threads)
      Into.Sizes.push_back(Larger);
}

/// A reduction needs shared memory for each thread's value, in each block.
Legality readReduction(const KernelToCap &Kernel, KokkosLaunch &Into) {
  constexpr int64_t MostBytes = 64;
  const ASTContext &Context = Kernel.Decl.getASTContext();
  int64_t Bytes = 0;
  for (const ParmVarDecl *Each : Kernel.Decl.parameters()) {
    const QualType Type = Each->getType();
    if (Type->isPointerType())
      return refused("it reduces an array, which may leave no room for more "
                     "blocks");
    if (!Type->isLValueReferenceType() ||
        Type->getPointeeType().isConstQualified())
      continue;
    Bytes += Context.getTypeSizeInChars(Type->getPointeeType()).getQuantity();
    if (!Type->getPointeeType()->isIntegerType())
      Into.Reorders = "Kokkos derives the blocks of its reduction from the "
                      "bounds, and so the order of its sums";
  }
  return refusedIf(Bytes > MostBytes, "the value that it reduces may leave no "
                                      "room for more blocks");
}

} // namespace

Legality readKokkosLaunch(const KernelToCap &Kernel, const PolicyCall &Launch,
                          KokkosLaunch &Into) {
  if (!Launch.Position || Kernel.Decl.param_empty())
    return refused("its launch has no policy");
  const QualType Type = policyOf(Launch).getType();
  const CXXRecordDecl *Class = Type->getAsCXXRecordDecl();
  const std::vector<const CXXRecordDecl *> Traits = traitsOf(Class);
  Into.RunsKernel = runsKernel(Kernel, Launch, Traits);
  if (!Into.RunsKernel)
    return legal();
  for (const CXXRecordDecl *Each : Traits)
    if (const auto *Bounds = dyn_cast<ClassTemplateSpecializationDecl>(Each);
        Bounds && Bounds->getName() == "LaunchBounds") {
      const TemplateArgumentList &Given = Bounds->getTemplateArgs();
      Into.BoundThreads = Given[0].getAsIntegral().getExtValue();
      Into.BoundBlocks = Given[1].getAsIntegral().getExtValue();
    }
  if (Launch.Callee != "parallel_for")
    if (Legality Fits = readReduction(Kernel, Into); Fits.isRefused())
      return Fits;

  const CXXRecordDecl &Body = *cast<CXXMethodDecl>(Kernel.Decl).getParent();
  const StringRef Name = Class ? Class->getName() : "";
  if (Name == "TeamPolicy") {
    Into.Is = Policy::Team;
    readTeam(Kernel, Launch, Into);
    return legal();
  }
  if (Name == "MDRangePolicy") {
    Into.Is = Policy::MDRange;
    readTiles(Kernel, Launch, Into);
    return legal();
  }
  Into.Sizes = {UsualBlock};
  if (Launch.Callee == "parallel_for")
    append_values(Into.Sizes, 128, 192);
  if (Type->isIntegerType())
    return refusedIf(hasMember(Body, "execution_space") ||
                         hasMember(Body, "device_type"),
                     "its class chooses where its bare count is run");
  return refusedIf(Name != "RangePolicy", "its policy takes no LaunchBounds");
}

} // namespace regtrim
