"""The tests that need a GPU. They need regtrim and nvcc on PATH, and no LLVM."""

import json
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

INPUTS = Path(__file__).resolve().parent / "Inputs"
EXAMPLES = INPUTS.parents[2] / "docs" / "examples"


class Recorded(unittest.TestCase):
    """Builds and records a program in a folder of its own."""

    arguments = ()
    others = ()

    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(prefix="regtrim test "))
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        shutil.copy(cls.source, cls.folder / "old.cu")
        shutil.copy(EXAMPLES / "check.h", cls.folder)
        shutil.copy(INPUTS / "helper.cu", cls.folder)
        cls.call("nvcc", "-arch=native", "old.cu", *cls.others, "-o", "app")
        cls.plain = cls.call("./app", *cls.arguments)
        cls.recorded, cls.table = cls.record("rec", "--min-share", "0")

    @classmethod
    def call(cls, *command, status=0):
        done = subprocess.run(
            command, cwd=cls.folder, capture_output=True, text=True, check=False
        )
        if status not in (None, done.returncode):
            raise AssertionError(
                f"{command}: {done.returncode}\n{done.stdout[-1500:]}{done.stderr}"
            )
        return done

    @classmethod
    def record(cls, name, *options):
        command = ["regtrim", "record", "-o", name, "--json", "table.json", *options]
        done = cls.call(*command, "--", "./app", *cls.arguments)
        return done, cls.by_name((cls.folder / "table.json").read_text())

    @staticmethod
    def by_name(text):
        return {each["name"]: each for each in json.loads(text)["kernels"]}

    def replay(self, *command, status=0):
        options = ["--replay", "rec", "--format", "json"]
        done = self.call("regtrim", *command, *options, status=status)
        return self.by_name(done.stdout)

    def verify(self, edits, *options, status=1):
        text = self.source.read_text()
        for old, new in edits.items():
            self.assertIn(old, text)
            text = text.replace(old, new)
        (self.folder / "new.cu").write_text(text)
        return self.replay("verify", "old.cu", "new.cu", *options, status=status)


class Kinds(Recorded):
    source = INPUTS / "kinds.cu"
    refused = (("on_host_memory", "host memory"),)

    def test_program_is_undisturbed(self):
        self.assertEqual(self.recorded.stdout, self.plain.stdout)
        self.assertTrue(self.recorded.stderr.startswith(self.plain.stderr))
        self.call("regtrim", "record", "-o", "failed", "--", "./app", "x", status=7)

    def test_replays_leave_what_the_program_left(self):
        kernels = self.replay("report", "old.cu")
        for name, why in self.refused:
            self.assertIn(why, kernels.pop(name)["replay"]["reason"])
        self.assertFalse(kernels.pop("unordered")["replay"]["deterministic"])
        self.assertFalse(kernels.pop("idle")["replay"]["changes_memory"])
        self.assertEqual(kernels.pop("in_graph")["replay"]["launches"], 2)
        self.assertEqual(len(kernels), 17)
        for name, kernel in kernels.items():
            with self.subTest(name, replay=kernel["replay"].get("reason")):
                self.assertTrue(kernel["replay"].get("matches_recording"))
                self.assertTrue(kernel["replay"]["deterministic"])

    def test_keeps_each_shape_and_a_later_launch(self):
        self.assertEqual(self.table["shapes"]["launches"], 21)
        self.assertEqual(self.table["shapes"]["kept"], 3)

    def test_names_the_buffer_that_differs(self):
        marks = {"stored": 10, "variable": 11, "shape": 12, "unordered": 14}
        kernels = self.verify({f"{n} /*{mark}*/": "99" for mark, n in marks.items()})
        for name, buffer, kind in [
            ("stored_pointers", "fields.rows[1]", "float"),
            ("variables", "total", "double"),
            ("shapes", "data", "float"),
            ("unordered", "out", "float"),
        ]:
            found = kernels[name]["replay"]["after"]["difference"]
            self.assertEqual((found["buffer"], found["type"]), (buffer, kind))
            self.assertEqual(kernels[name]["verdict"], "worse")
        self.assertEqual(kernels["managed"]["verdict"], "identical")

    def test_recorded_value_does_not_hide_a_new_initialiser(self):
        kernels = self.verify({"3 /*table*/": "4"}, "--kernel", "variables")
        self.assertEqual(kernels["variables"]["replay"]["after"]["output"], "differs")

    def test_compares_a_kernel_that_reads_a_texture(self):
        kernels = self.verify({"INDEX) + 15": "INDEX) + 99"})
        self.assertEqual(kernels["textured"]["replay"]["after"]["output"], "differs")

    def test_compares_a_kernel_of_a_graph(self):
        kernels = self.verify({"17 /*graph*/": "99"}, "--kernel", "in_graph")
        self.assertEqual(kernels["in_graph"]["replay"]["after"]["output"], "differs")

    def test_the_cpu_decides_what_the_gpu_cannot(self):
        edits = {"0 /*idle*/": "5", "out[INDEX] = 18;": "out[INDEX] = 19;"}
        kernels = self.verify(edits)
        self.assertEqual(kernels["idle"]["replay"]["after"]["output"], "undecided")
        for name in ("idle", "on_host_memory"):
            self.assertEqual(kernels[name]["verdict"], "worse")
        harmless = {"out[INDEX] = 14 /*unordered*/": "__stcg(&out[INDEX], 14.f)"}
        kernels = self.verify(harmless, "--kernel", "unordered", status=None)
        self.assertNotIn(kernels["unordered"]["verdict"], ("undecided", "identical"))

    def test_chooses_kernels_and_keeps_to_the_size_limit(self):
        _, table = self.record("some", "--kernel", "by_*")
        kept = {name for name, each in table.items() if each["kept"]}
        self.assertEqual(kept, {"by_function", "by_driver"})
        done, table = self.record("small", "--max-size", "1K")
        self.assertEqual(done.stdout, self.plain.stdout)
        self.assertIn("limit", table["shapes"]["reason"])


class Planted(Recorded):
    source = INPUTS / "blend.cu"

    def plant(self, code, *options, status=1):
        kernels = self.verify({"// Planted here.": code}, *options, status=status)
        return kernels["blend"]["replay"]["after"]

    def test_one_wrong_bit(self):
        code = "if (i == 777777) out[i] = nextafterf(sum, 0);"
        after = self.plant(code)
        self.assertEqual(after["difference"]["buffer"], "out")
        self.assertEqual(after["difference"]["count"], 1)
        self.assertFalse(after["identical_without_fmad"])
        self.assertEqual(self.plant(code, "--tolerance", "1e-9")["output"], "differs")

    def test_write_just_past_the_end(self):
        after = self.plant("if (i == 0) out[count] = 0;", "--tolerance", "1")
        self.assertIn("outside", after["difference"]["buffer"])

    def test_write_to_an_input(self):
        after = self.plant("if (i == 5) const_cast<float*>(in)[i] = -1;")
        self.assertEqual(after["difference"]["buffer"], "in")

    def test_fault(self):
        self.assertIn("illegal", self.plant("out[i + (1ull << 36)] = 0;")["reason"])

    def test_hang(self):
        after = self.plant("while (((volatile float*)in)[0] > -1) {}")
        self.assertIn("had not finished", after["reason"])

    def test_renamed_kernel_is_followed(self):
        self.verify({"blend": "mix"}, status=0)
        wrong = {
            "blend": "mix",
            "// Planted here.": "if (threadIdx.x == 3) out[i] = 0;",
        }
        self.assertEqual(self.verify(wrong, status=None)["mix"]["results"], "differs")

    def test_missing_store(self):
        kernels = self.verify({"out[i] = sum;": ""})
        self.assertEqual(kernels["blend"]["replay"]["after"]["output"], "differs")

    def test_other_contraction(self):
        edit = {"sum * 0.97f": "__fmul_rn(sum, 0.97f)"}
        after = self.verify(edit)["blend"]["replay"]["after"]
        self.assertEqual(after["output"], "differs")
        self.assertTrue(after["identical_without_fmad"])

    def test_tolerance(self):
        code = "if (i == 9) out[i] = nextafterf(sum, 0);"
        # The verdict also depends on the time, which no test may.
        after = self.plant(code, "--tolerance", "1e-6", status=None)
        self.assertEqual(after["output"], "within tolerance")

    def test_damaged_page(self):
        shutil.copytree(self.folder / "rec", self.folder / "damaged")
        page = max(self.folder.glob("damaged/data/*"), key=lambda f: f.stat().st_size)
        data = bytearray(page.read_bytes())
        data[len(data) // 2] ^= 1
        page.write_bytes(data)
        done = self.call("regtrim", "report", "old.cu", "--replay", "damaged", status=2)
        self.assertIn("checksum", done.stderr)


class Flux(Recorded):
    source = EXAMPLES / "flux.cu"

    def assert_same_hash(self, name):
        self.call("nvcc", "-arch=native", name, "-o", "patched")
        self.assertEqual(self.call("./patched").stdout, self.plain.stdout)

    def test_patch_is_a_gain_or_nothing(self):
        kernel = self.replay("fix", "old.cu", "-o", "fastest.cu")["edge_flux"]
        self.assertEqual(bool(kernel["edits"]), "after" in kernel["replay"])
        self.assert_same_hash("fastest.cu")

    def test_budget_says_what_it_costs(self):
        kernels = self.replay("fix", "old.cu", "-o", "lean.cu", "--max-regs", "32")
        self.assertLessEqual(kernels["edge_flux"]["after"]["registers"], 32)
        for build in ("compiler_only", "after"):
            ran = kernels["edge_flux"]["replay"][build]
            self.assertLess(ran["speedup_low"], ran["speedup_high"])
        self.assert_same_hash("lean.cu")

    def test_own_command_is_timed_by_its_kernels(self):
        command = "nvcc -arch=native old.cu -o trial && ./trial 130 20"
        options = ["-o", "tried.cu", "--max-regs", "56", "--format", "json"]
        done = self.call("regtrim", "fix", "old.cu", *options, "--run", command)
        run = json.loads(done.stdout)["run"]
        self.assertEqual((run["clock"], run["lines_compared"]), ("kernels", 1))
        self.assertTrue(run["finalists"][0]["passes"])
        self.assertEqual((self.folder / "old.cu").read_text(), self.source.read_text())

    def test_tune_predicts_the_program_and_keeps_its_output_apart(self):
        options = [
            "--export-fixes",
            "out.yaml",
            "--passes",
            "bounds",
            "--kernel",
            "edge_flux",
        ]
        command = ["regtrim", "tune", "old.cu", *options, "--recording", "kept"]
        done = self.call(*command, "--format", "json", "--", "./app")
        self.assertIn(self.plain.stdout, done.stderr)
        program = json.loads(done.stdout)["program"]
        self.assertEqual(program["kernels"][0]["name"], "edge_flux")
        self.assertLessEqual(program["predicted_time_us"], program["total_time_us"])
        self.assertTrue((self.folder / "kept/regtrim-recording.json").exists())

    def test_tune_skips_a_small_grid_and_stops_at_a_failure(self):
        command = ["regtrim", "tune", "old.cu", "--"]
        done = self.call(*command, "./app", "34", "3", "2")
        self.assertIn("edge_flux: its grid is too small to fill the GPU", done.stdout)
        done = self.call(*command, "sh", "-c", "./app; exit 3", status=2)
        self.assertIn("ended with status 3", done.stderr)
        survives = "trap '' TERM; ./app; kill $PPID; sleep 1"
        done = self.call(*command, "sh", "-c", survives, status=2)
        self.assertIn("was interrupted", done.stderr)


class Textures(Recorded):
    source = INPUTS / "textures.cu"

    def test_replay_leaves_what_the_program_left(self):
        replay = self.replay("report", "old.cu")["filter"]["replay"]
        self.assertTrue(replay["matches_recording"], replay)

    def test_compares_what_a_surface_holds(self):
        kernel = self.verify({"3 /*offset*/": "4"})["filter"]
        self.assertEqual(kernel["replay"]["after"]["output"], "differs")


class Relaunched(Recorded):
    source = INPUTS / "relaunched.cu"

    def test_changed_launches_leave_the_same_output(self):
        for passes in ("block", "fission", "block,fission"):
            options = ["--force", "--passes", passes, "--kernel=both", "-o", "new.cu"]
            kernel = self.replay("fix", "old.cu", *options)["both"]
            self.assertEqual([e["pass"] for e in kernel["edits"]], passes.split(","))
            self.assertEqual(kernel["replay"]["after"]["output"], "identical")
            self.assertEqual(kernel["results"], "same")
            self.call("nvcc", "-arch=native", "new.cu", "-o", "patched")
            self.assertEqual(self.call("./patched").stdout, self.plain.stdout)


class Linked(Recorded):
    source = INPUTS / "linked.cu"
    others = ("helper.cu", "-rdc=true")

    def test_replays_an_edit_to_another_file(self):
        entries = [
            {"directory": ".", "file": f, "command": f"nvcc -rdc=true -c {f}"}
            for f in ("old.cu", "helper.cu")
        ]
        (self.folder / "compile_commands.json").write_text(json.dumps(entries))
        for command in ("init", "add .", "-c user.name=a -c user.email=a commit -m a"):
            self.call("git", *command.split())
        helper = self.folder / "helper.cu"
        helper.write_text(helper.read_text().replace("+ 1", "+ 2"))
        replay = self.replay("verify", "--base", "HEAD", status=1)["apply"]["replay"]
        self.assertTrue(replay["matches_recording"])
        self.assertEqual(replay["after"]["output"], "differs")
        self.assertFalse(replay["after"]["identical_without_fmad"])


if __name__ == "__main__":
    unittest.main()
