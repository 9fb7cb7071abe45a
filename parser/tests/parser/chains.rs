//! The headline names the innermost reason, whatever wraps, announces or relays it.

use whyred_parser::Blame;

use crate::support::*;

/// The first finding must stand at the line that holds `reason`, and its summary must hold that.
#[track_caller]
fn check(log: &str, reason: &str) {
    let build = parse(log);
    let line = log.lines().position(|line| line.contains(reason)).unwrap() as u64 + 1;
    let cause = &build.findings[0];
    assert!(cause.summary.contains(reason), "{}", cause.summary);
    assert!((cause.first.line..=cause.last.line).contains(&line), "{cause:?}");
}

#[test]
fn a_chain_of_any_depth_ends_in_its_reason() {
    const REASON: &str = "the shelf 'pantry-7' holds no jars";
    for depth in 1..5 {
        let each = |link: fn(usize) -> String| (1..depth).map(link).collect::<String>();
        let java =
            each(|at| format!("Caused by: shop.Layer{at}Exception: {}\n\tat a.B.c(B.java:1)\n", "wordy ".repeat(40)));
        let gradle = each(|at| format!("{}> A problem occurred configuring project ':p{at}'.\n", "   ".repeat(at - 1)));
        let node = each(|at| format!("  [cause]: Error: layer {at} gave up\n      at f (a.js:1:1) {{\n"));
        let rust = each(|at| format!("    {}: while reading layer {at}\n", at - 1));
        let python = each(|at| {
            format!(
                "\nThe above exception was the direct cause of the following exception:\n\n\
                 Traceback (most recent call last):\n  File \"a.py\", line {at}, in f\nShopError: layer {at} gave up\n"
            )
        });
        let (level, last, go) =
            ("   ".repeat(depth - 1), depth - 1, "loading the catalogue of the shop: ".repeat(2 * depth));
        for log in [
            format!(
                "Exception in thread \"main\" shop.OuterException: cannot start\n\tat a.B.c(B.java:1)\n{java}Caused by: shop.InnerException: {REASON}\n\tat a.B.c(B.java:1)\n"
            ),
            format!(
                "FAILURE: Build failed with an exception.\n\n* What went wrong:\nA problem occurred evaluating project ':app'.\n{gradle}{level}> {REASON}\n\n* Try:\n> Run with --info.\n\nBUILD FAILED in 1s\n"
            ),
            format!(
                "Error: cannot start\n    at f (a.js:1:1) {{\n{node}  [cause]: RangeError: {REASON}\n      at f (a.js:1:1)\n}}\n\nNode.js v20.1.0\n"
            ),
            format!("Error: cannot start\n\nCaused by:\n{rust}    {last}: {REASON}\n"),
            format!(
                "Traceback (most recent call last):\n  File \"a.py\", line 9, in g\nValueError: {REASON}\n{python}"
            ),
            format!("Error: {go}{REASON}\nmake: *** [Makefile:2: all] Error 1\n"),
        ] {
            check(&log, REASON);
        }
    }
}

#[test]
fn neither_a_suppressed_exception_nor_an_empty_level_takes_the_reasons_place() {
    check(
        "Exception in thread \"main\" java.lang.IllegalStateException: the cart is locked\n\tat a.B.c(B.java:1)\n\
         \tSuppressed: java.io.IOException: close failed\n\tCaused by: java.net.SocketException: Broken pipe\n",
        "the cart is locked",
    );
    check(
        "* What went wrong:\nExecution failed for task ':a'.\n> \n  the till cannot be opened\n\nBUILD FAILED in 1s\n",
        "cannot be opened",
    );
}

#[test]
fn an_error_counts_again_if_its_last_retry_fails() {
    let (error, retry) =
        ("curl: (56) Recv failure: Connection reset by peer\n", "Warning: Problem. Will retry in 1 seconds.\n");
    let end = "main.js exceeds the budget of 350 kB\nmake: *** [Makefile:4: gen] Error 1\n";
    check(&format!("{error}{retry}{end}"), "exceeds the budget");
    assert_eq!(parse(format!("{error}{retry}{error}{end}")).findings[0].anchor.line, 3);
}

#[test]
fn an_error_word_above_an_exception_does_not_hide_it() {
    check(
        "Unexpected error running the migration\nshop.CommandException: no update\n\tat a.B.c(B.java:1)\n\
         Caused by: shop.SqlException: the column holds nulls\n\t... 31 more\n",
        "the column holds nulls",
    );
}

#[test]
fn a_heading_points_to_its_list() {
    check(
        "[INFO] Scanning for projects...\n[ERROR] Some problems were encountered while processing the POMs:\n\
         [ERROR] 'dependencies.dependency.version' for shop:till:jar is missing. @ line 9, column 17\n @ \n",
        "shop:till:jar is missing",
    );
    check(
        "Error: the chart does not meet its schema:\ntill:\n- replicas: Invalid type\nmake: *** [a] Error 1\n",
        "replicas: Invalid type",
    );
}

#[test]
fn what_a_hook_relays_outranks_the_refused_push() {
    let pushed = |said: &str| {
        let relayed: String = said.lines().map(|line| format!("remote: {line}        \n")).collect();
        relayed
            + "To /srv/shop.git\n ! [remote rejected] main -> main (pre-receive hook declined)\nerror: failed to push some refs to '/srv/shop.git'\n"
    };
    check(
        &pushed("building\nTraceback (most recent call last):\n  File \"a.py\", line 1, in f\nKeyError: 'till'"),
        "KeyError: 'till'",
    );
    check(&pushed("checking 3 commits\nbig.bin must not be larger than 2 MB"), "big.bin must not be larger");
}

#[test]
fn a_traceback_is_whole_although_other_output_lands_in_it() {
    let stray = "fetching page 1\nstatus: 200\n".repeat(20);
    check(
        &format!("Traceback (most recent call last):\n{stray}  File \"a.py\", line 1, in f\nKeyError: 'till'\n"),
        "KeyError: 'till'",
    );
}

#[test]
fn an_abort_and_an_error_that_was_got_over_are_not_the_cause() {
    check(
        "shop: till.c:9: main: Assertion `total > 0' failed.\n./run.sh: line 3:  41 Aborted                 (core dumped) ./shop\n",
        "total > 0",
    );
    check(
        "curl: (7) Failed to connect to cache.example.com port 443\nFalling back to a full build\n\
         the schema has no table 'users'\nmake: *** [Makefile:4: gen] Error 1\n",
        "has no table 'users'",
    );
}

#[test]
fn a_failed_job_outranks_one_that_was_canceled_for_it() {
    let job = |said: &str, end: &str| {
        format!(
            "Current runner version: '2.320.0'\n##[group]Run make\nmake\n##[endgroup]\n{said}\n##[error]{end}\nCleaning up orphan processes\n"
        )
    };
    let canceled = job("Error: the connection was closed", "The operation was canceled.");
    check(&(canceled + &job("the schema has no table 'users'", "Process completed with exit code 1.")), "has no table");
}

#[test]
fn only_a_programmers_slip_is_blamed_on_the_code() {
    let blame = |error: &str| {
        parse(format!("Traceback (most recent call last):\n  File \"a.py\", line 1, in f\n{error}\n")).findings[0].blame
    };
    assert_eq!(
        [blame("NameError: name 'till' is not defined"), blame("RuntimeError: the index said no")],
        [Blame::Code, Blame::Unknown]
    );
    let download = "error: failed to get `till` as a dependency of package `shop v0.1.0`\n\nCaused by:\n  download of ti/ll/till failed\n";
    assert_ne!(parse(download).findings[0].blame, Blame::Code);
}
