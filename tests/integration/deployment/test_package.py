"""The wheel, installed outside the checkout."""

import json
import subprocess
import sys

from tests.support.commands import build_clean_environment


def test_installed_command_crawls_from_any_directory(checkout, site, tmp_path):
    target, working_directory = tmp_path / "installed", tmp_path / "elsewhere"
    offline_options = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", *offline_options]
    subprocess.run([*pip, "--target", target, checkout], check=True)
    working_directory.mkdir()
    task = {
        "startUrls": [site({"/": "<h1>Lamp</h1>"}).build_url()],
        "pageFunction": "function (context) { return [context.jQuery('h1').text(), builtFrom] }",
    }
    (working_directory / "task.json").write_text(json.dumps(task))

    def run_command(*args):
        env = build_clean_environment() | {"PYTHONPATH": str(target)}
        command = [target / "bin/legacy-crawler", *args]
        return subprocess.check_output(
            command, cwd=working_directory, env=env, stderr=subprocess.STDOUT, text=True
        )

    log = run_command("crawl", "legacy", "-a", "input=task.json", "-a", "profile=development")
    program, *export_args = log.splitlines()[-1].split()
    assert program == "legacy-crawler"
    run_command(*export_args)
    [record] = json.loads((working_directory / "results.json").read_text())
    assert record["pageFunctionResult"] == ["Lamp", "the copy"]
    assert "\n  validate " in run_command()

    for name in ("editor/task.schema.json", "editor/legacy-crawler.d.ts"):
        assert (target / "legacy_crawler" / name).is_file()
