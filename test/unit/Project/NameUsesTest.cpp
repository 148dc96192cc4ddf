// What the tokens of a file tell of whether it may launch a kernel.
#include "regtrim/Frontend/NameUses.h"

#include "regtrim/Frontend/FileScan.h"

#include <gtest/gtest.h>

namespace regtrim {
namespace {

bool mayUse(const std::string &Text) {
  const FileScan Scan = scanFile(Text, {});
  llvm::StringSet<> Macros;
  Macros.insert_range(Scan.Macros);
  const NameUses Uses = findNameUses(Text, {"edge_flux3"}, Macros);
  return Uses.HasWholeName ||
         (Scan.Pastes && canPaste("edge_flux3", Uses.Pieces));
}

TEST(NameUses, CountAnythingButADeclaration) {
  EXPECT_FALSE(mayUse("__global__ void __launch_bounds__(64) edge_flux3(int);"
                      "// edge_flux3\nauto s = \"edge_flux3\", edge_flux30;"));
  EXPECT_TRUE(mayUse("void f() { edge_flux3<<<1, 1>>>(); }"));
  EXPECT_TRUE(mayUse("__global__ void k() { edge_flux3(); }"));
  EXPECT_TRUE(mayUse("__global__ void k(void *p = edge_flux3);"));
  EXPECT_TRUE(mayUse("#if 0\nauto p = &edge_flux3;\n#endif"));
  EXPECT_TRUE(mayUse("#define KERNEL \\\r\n  edge_flux3"));
}

TEST(NameUses, CountWhatMacrosCanPaste) {
  EXPECT_TRUE(
      mayUse("#define RUN(x, n) edge_##x##n<<<1, 1>>>()\nRUN(flux, 3);"));
  EXPECT_TRUE(mayUse("#define CAT(a, b) a##b\n#define KIND flux3\n"
                     "#define K(x) CAT(edge_, x)\nK(KIND)<<<1, 1>>>();"));
  EXPECT_TRUE(mayUse("BOOST_PP_SEQ_CAT((edge_)(flux3))<<<1, 1>>>();"));
  EXPECT_FALSE(mayUse("#define RUN(x) edge_##x<<<1, 1>>>()\n"
                      "RUN(sum); f(flux, 3);"));
}

TEST(FileScan, TellsAnIncludeGuardFromABranch) {
  const FileScan Scan = scanFile("#ifndef A_H\n#define A_H\n#include <a>\n"
                                 "#ifdef HIP\n#include <b>\n#endif\n#endif\n",
                                 {});
  ASSERT_EQ(Scan.Includes.size(), 2U);
  EXPECT_FALSE(Scan.Includes[0].IsInBranch);
  EXPECT_TRUE(Scan.Includes[1].IsInBranch);
}

} // namespace
} // namespace regtrim
