// --kernel takes a lambda's label, the function around it, or FILE:LINE. A miss offers the nearest names.
// DEFINE: %{report} = regtrim report --arch sm_80 --format json %s
// DEFINE: %{lines} = -- --extended-lambda | %query
template <class F> __global__ void each(int n, F f) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) f(i);
}
template <class F> void parallel_for(const char*, int n, F f) { each<<<(n + 127) / 128, 128>>>(n, f); }

namespace solver {
void step(const double* c, double* out, int n) {
  parallel_for("fraction [a]", n,
               [=] __device__(int i) {
                 double r = c[i];
                 out[i] = r / (r + 2);
               });
  parallel_for("clear", n, [=] __device__(int i) { double zero = 0; out[i] = zero; });
}
}

__global__ void plain(float* x) {
  *x = 1;
}

// RUN: %{report} --kernel 'fraction [a]' %{lines} "[k['line'] for k in kernels] == [13]"
// RUN: %{report} --kernel step %{lines} "[k['line'] for k in kernels] == [13, 17]"
// RUN: %{report} --kernel 'solver::*' %{lines} "[k['line'] for k in kernels] == [13, 17]"
// RUN: %{report} --kernel choose-kernels.cu:12 --kernel %s:22 %{lines} "[k['line'] for k in kernels] == [13, 21]"

// RUN: %exits 2 %{report} --kernel claer -- --extended-lambda 2>&1 | FileCheck --check-prefix=NAME %s
// NAME: no kernel matches --kernel 'claer'; the nearest names are 'clear',
// RUN: %exits 2 %{report} --kernel kernels.cu:17 -- --extended-lambda 2>&1 | FileCheck --check-prefix=PLACE %s
// PLACE: the nearest names are '{{[^']*}}choose-kernels.cu:17',

// Only the chosen lambda is edited, and never the kernel that all lambdas share.
// RUN: %force const,bounds --max-regs 24 --kernel clear --diff %s -- --extended-lambda > %t.diff
// RUN: grep '^+ ' %t.diff | FileCheck --check-prefix=EDIT --implicit-check-not=double %s
// RUN: not grep '^+.*__global__' %t.diff
// EDIT: (const int i) { const double zero = 0;

// A budget in the settings finds a lambda by its label.
// RUN: rm -rf %t && mkdir %t && cp %s %t/steps.cu && cd %t
// RUN: printf 'version: 1\nkernels:\n  clear: {max-regs: 16}\n' > .regtrim.yaml
// RUN: regtrim fix --arch sm_80 --passes const --format json -o out.cu steps.cu %{lines} \
// RUN:   "[k['line'] for k in kernels if 'budget_met' in k] == [17]"
