#include "regtrim/Patch/Apply.h"

#include <gmock/gmock.h>

using namespace llvm;
using namespace regtrim;
using testing::HasSubstr;

static std::string objection(const char *Before, const char *After) {
  return toString(exportFixes({{"/p/a.cu", Before, After}}).takeError());
}

TEST(ExportFixes, CarriesAnyWhiteSpace) {
  for (const char *Lines : {"\n", "\n\n  a;\n\n", "\ta; \r\n\r\n", "\f'\"\\\n",
                            "// \xC2\x85 \xE2\x80\xA8 \xEF\xBF\xBD\n"})
    EXPECT_EQ(objection("x;", (Lines + std::string("x;")).c_str()), "")
        << Lines;
}

TEST(ExportFixes, RefusesWhatWouldComeOutDifferently) {
  EXPECT_THAT(objection("a;\n", "a;\nb; // d\xE9j\xE0\n"),
              HasSubstr("near line 2 they move text that is not UTF-8"));
  EXPECT_THAT(objection("int a = F(1, );\n", "const int a = F(1, );\n"),
              HasSubstr("would write other text"));
}
