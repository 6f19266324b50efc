from tests.support.waiting import wait_until


def test_kill_during_launch_leaves_no_temporary_directory(site, crawl, tmp_path_factory):
    temporary_root = tmp_path_factory.mktemp("t")
    task = {"startUrls": [site({"/": {"delay": 100}}).build_url()]}
    # This browser never finishes starting.
    browser = crawl.task_file.with_name("browser")
    browser.write_text('#!/bin/sh\ntouch "$0.started"\nexec cat <&3 >/dev/null\n')
    browser.chmod(0o700)
    running = crawl.start(task, env={"TMPDIR": str(temporary_root), "LEGACY_BROWSER": str(browser)})
    wait_until(browser.with_suffix(".started").exists)
    assert list(temporary_root.glob("legacy-crawler-*"))

    running.process.kill()

    wait_until(lambda: not list(temporary_root.iterdir()))
