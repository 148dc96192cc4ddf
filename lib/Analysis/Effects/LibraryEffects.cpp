// What the built-in and library functions that have no body do.
#include "ReviewedEffects.h"

#include "clang/AST/ASTContext.h"
#include "clang/Basic/Builtins.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace clang;
using namespace llvm;

namespace regtrim {
namespace {

constexpr ReviewedNames LibraryFunctions[] = {
    {.Names = "__nvvm_read_ptx_sreg_tid_* __nvvm_read_ptx_sreg_lane*",
     .Does = {.ReadsThread = true, .ReadsLaunch = true}},
    {.Names = "__nvvm_read_ptx_sreg_ntid_* __nvvm_read_ptx_sreg_ctaid_* "
              "__nvvm_read_ptx_sreg_nctaid_* __nvvm_read_ptx_sreg_cluster* "
              "__nvvm_read_ptx_sreg_nclusterid_* __nvvm_is_explicit_cluster",
     .Does = {.ReadsLaunch = true}},
    {.Names = "__nvvm_read_ptx_sreg_*",
     .Does = {.ReadsThread = true, .ReadsClock = true}},
    {.Names =
         "__syncthreads* __nvvm_bar* __nvvm_shfl_* __nvvm_vote_* "
         "__nvvm_match_* "
         "__nvvm_redux_* __nvvm_activemask __hmma_* __imma_* __bmma_* __dmma_* "
         "__mma_*",
     .Does = {.Synchronises = true, .WritesMemory = true, .ReadsThread = true}},
    {.Names = "__nvvm_atom_* __nv_atomic_* __atomic_* __sync_* __nvvm_membar_* "
              "__nvvm_fence_* __nvvm_cp_async_* __ldcv __ldcg __ldlu",
     .Does = {.Communicates = true, .WritesMemory = true}},
    {.Names = "__assertfail __assert_fail __assert_func",
     .Does = {.Exits = true, .Prints = true}},
    {.Names = "__builtin_trap __builtin_unreachable", .Does = {.Exits = true}},
    {.Names = "printf vprintf malloc free __nv_aligned_device_malloc",
     .Does = {.Prints = true, .WritesMemory = true}},
    {.Names =
         "memcpy memset __builtin_memcpy __builtin_memmove __builtin_memset "
         "__nvvm_memcpy __nvvm_memset __stcg __stcs __stwb __stwt "
         "__builtin_add_overflow __builtin_sub_overflow __builtin_mul_overflow "
         "__builtin_frexp* __builtin_modf* __builtin_remquo* __builtin_sincos*",
     .Does = {.WritesMemory = true}},
    {.Names = "__nvvm_isspacep_* __nvvm_get_smem_pointer __nv_cvta_* __nv_is*",
     .Does = {.DefeatsConst = true}},
    {.Names = "__builtin_is_constant_evaluated __builtin_constant_p",
     .Does = {.TestsConstness = true}},
    {.Names = "__builtin_assume __nvvm_ldg_* __ldca __ldcs __nvvm_fns __tanhf "
              "__fadd2_* "
              "__fmul2_* __ffma2_* min max __builtin_lgamma*",
     .Does = {}},
};

/// The headers that declare nothing but math, for the device and for the host.
bool isDeclaredAsMath(const FunctionDecl &Function) {
  const SourceManager &SM = Function.getASTContext().getSourceManager();
  const StringRef File = sys::path::filename(SM.getFilename(
      SM.getExpansionLoc(Function.getFirstDecl()->getLocation())));
  return is_contained({"__clang_cuda_libdevice_declares.h",
                       "__clang_cuda_math_forward_declares.h", "mathcalls.h"},
                      File);
}

/// Clang's own table says so of sqrt, std::move and their like.
bool isEffectFreeBuiltin(const FunctionDecl &Function) {
  const Builtin::Context &Table = Function.getASTContext().BuiltinInfo;
  const unsigned Id = Function.getBuiltinID();
  return Id && !Table.isTSBuiltin(Id) &&
         (Table.isConst(Id) || Table.isPure(Id) ||
          Table.isConstWithoutErrnoAndExceptions(Id) ||
          Table.isConstWithoutExceptions(Id));
}

} // namespace

std::optional<Effects> findEffects(ArrayRef<ReviewedNames> List,
                                   StringRef Name) {
  for (const ReviewedNames &Each : List)
    for (StringRef Pattern : split(Each.Names, ' '))
      if (Pattern.consume_back("*") ? Name.starts_with(Pattern)
                                    : Name == Pattern)
        return Each.Does;
  return std::nullopt;
}

std::optional<Effects> reviewedEffectsOf(StringRef Name) {
  return findEffects(LibraryFunctions, Name);
}

Effects effectsOfLibraryFunction(const FunctionDecl &Function) {
  if (Function.isReplaceableGlobalAllocationFunction())
    return *reviewedEffectsOf("malloc");
  if (isDeclaredAsMath(Function))
    return {.WritesMemory =
                any_of(Function.parameters(), [](const ParmVarDecl *Each) {
                  return Each->getType()->isPointerType() &&
                         !Each->getType()->getPointeeType().isConstQualified();
                })};
  const StringRef Name = Function.getIdentifier() ? Function.getName() : "";
  if (const std::optional<Effects> Listed = reviewedEffectsOf(Name))
    return *Listed;
  if (isEffectFreeBuiltin(Function))
    return {};
  // Names like these are the compiler's, so the linker has nothing to add.
  return Function.getBuiltinID() || Name.starts_with("__")
             ? Effects::unlisted()
             : Effects::unknownCall();
}

} // namespace regtrim
