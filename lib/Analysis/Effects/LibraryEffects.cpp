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

struct Family {
  /// Separated by spaces. A `*` at the end stands for any suffix.
  llvm::StringLiteral Names;
  Effects Does;
};

constexpr Family Families[] = {
    {"__nvvm_read_ptx_sreg_tid_* __nvvm_read_ptx_sreg_lane*",
     {.ReadsThread = true, .ReadsLaunch = true}},
    {"__nvvm_read_ptx_sreg_ntid_* __nvvm_read_ptx_sreg_ctaid_* "
     "__nvvm_read_ptx_sreg_nctaid_* __nvvm_read_ptx_sreg_cluster* "
     "__nvvm_read_ptx_sreg_nclusterid_* __nvvm_is_explicit_cluster",
     {.ReadsLaunch = true}},
    {"__nvvm_read_ptx_sreg_*", {.ReadsThread = true, .ReadsClock = true}},
    {"__syncthreads* __nvvm_bar* __nvvm_shfl_* __nvvm_vote_* __nvvm_match_* "
     "__nvvm_redux_* __nvvm_activemask __hmma_* __imma_* __bmma_* __dmma_* "
     "__mma_*",
     {.Synchronises = true, .WritesMemory = true, .ReadsThread = true}},
    {"__nvvm_atom_* __nv_atomic_* __atomic_* __sync_* __nvvm_membar_* "
     "__nvvm_fence_* __nvvm_cp_async_* __ldcv __ldcg __ldlu",
     {.Communicates = true, .WritesMemory = true}},
    {"__assertfail __assert_fail __assert_func",
     {.Exits = true, .Prints = true}},
    {"__builtin_trap __builtin_unreachable", {.Exits = true}},
    {"printf vprintf malloc free __nv_aligned_device_malloc",
     {.Prints = true, .WritesMemory = true}},
    {"memcpy memset __builtin_memcpy __builtin_memmove __builtin_memset "
     "__nvvm_memcpy __nvvm_memset __stcg __stcs __stwb __stwt "
     "__builtin_add_overflow __builtin_sub_overflow __builtin_mul_overflow "
     "__builtin_frexp* __builtin_modf* __builtin_remquo* __builtin_sincos*",
     {.WritesMemory = true}},
    {"__nvvm_isspacep_* __nvvm_get_smem_pointer __nv_cvta_* __nv_is*",
     {.DefeatsConst = true}},
    {"__builtin_is_constant_evaluated __builtin_constant_p",
     {.TestsConstness = true}},
    {"__builtin_assume __nvvm_ldg_* __ldca __ldcs __nvvm_fns __tanhf __fadd2_* "
     "__fmul2_* __ffma2_* min max __builtin_lgamma*",
     {}},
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

std::optional<Effects> reviewedEffectsOf(StringRef Name) {
  for (const Family &Each : Families)
    for (StringRef Pattern : split(Each.Names, ' '))
      if (Pattern.consume_back("*") ? Name.starts_with(Pattern)
                                    : Name == Pattern)
        return Each.Does;
  return std::nullopt;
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
