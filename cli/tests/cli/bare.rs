//! `whyred run` changes nothing. The oracle is the same command, run bare.

use std::os::unix::process::ExitStatusExt;

use crate::support::{Job, text};

/// It tells of each signal that it gets, and ends a moment after the first. Unlike a shell, Perl counts them all.
const COUNTER: &str = r#"$| = 1; $SIG{$_} = sub { print "got $_[0]\n"; $left //= 8 } for qw(INT TERM HUP QUIT USR1);
    open(READY, ">ready"); close(READY); select(undef, undef, undef, 0.05) while !defined($left) || $left-- > 0"#;

/// `await` waits for a file, and `terminal` runs a script with a terminal and the keys on its standard input.
const HELPERS: &str = r#"await() { for _ in $(seq 1200); do [ -e "$1" ] && return; sleep 0.05; done; echo "no $1"; }
    terminal() { SHELL=/bin/bash script -qec "$1" /dev/null; }
    export -f await"#;

/// Each script has `$RUN` where whyred may stand, and a part of what it must print.
const CASES: &[(&str, &str)] = &[
    // Streams.
    (r#"$RUN sh -c 'for i in $(seq 2000); do echo out $i; echo err $i >&2; done' 2>&1"#, "out 2000\nerr 2000"),
    (r#"$RUN sh -c 'for i in $(seq 500); do echo a; echo b >&2; done' >both 2>&1; cat both"#, "a\nb\na\nb"),
    (r#"$RUN sh -c 'echo out; echo err >&2' 2>errors; echo "and $(cat errors)""#, "out\nand err"),
    (r#"printf 'in\0\r' | $RUN cat | od -An -c"#, r"\0"),
    (r#"$RUN sh -c 'echo three >&3' 3>&1"#, "three"),
    (r#"$RUN yes | head -1; echo "${PIPESTATUS[0]}""#, "y\n141"),
    // Terminals.
    (r#"terminal "$RUN sh -c 'for n in 0 1 2; do [ -t \$n ] && echo tty \$n; done'" < <(sleep 1)"#, "tty 1\r\ntty 2"),
    (r#"terminal "$RUN sh -c '[ -t 1 ] || echo piped; [ -t 2 ] && echo tty' | cat" < <(sleep 1)"#, "piped\r\ntty"),
    (r#"terminal "stty rows 31 cols 97; $RUN sh -c 'stty size <&1'" < <(sleep 1)"#, "31 97"),
    (
        r#"terminal "$RUN sh -c 'touch ready; read word; echo got \$word'" < <(await ready; echo typed; sleep 1)"#,
        "got typed",
    ),
    // Daemons.
    (
        r#"$RUN sh -c 'setsid bash -c "await go; echo late; touch done" &' >out; touch go; await done; sleep 0.5; cat out"#,
        "late",
    ),
    // Signals.
    (r#"set -m; $RUN perl -e "$COUNTER" & await ready; kill -INT $!; set +m; wait"#, "got INT"),
    (r#"set -m; $RUN perl -e "$COUNTER" & await ready; kill -INT -$!; set +m; wait"#, "got INT"),
    (r#"set -m; $RUN perl -e "$COUNTER" & await ready; kill -TERM $!; set +m; wait"#, "got TERM"),
    (r#"set -m; $RUN perl -e "$COUNTER" & await ready; kill -HUP -$!; set +m; wait"#, "got HUP"),
    (r#"set -m; $RUN perl -e "$COUNTER" & await ready; kill -USR1 $!; set +m; wait"#, "got USR1"),
    (r#"terminal 'exec $RUN perl -e "$COUNTER"' < <(await ready; printf '\3'; sleep 2)"#, "got INT"),
    (
        r#"terminal 'echo $$ >pid; exec $RUN perl -e "$COUNTER"' < <(await ready; kill -INT "$(cat pid)"; sleep 2)"#,
        "got INT",
    ),
    // The masks' higher digits are of signals that the C library keeps for itself.
    (r#"trap '' HUP INT PIPE; $RUN grep -E 'Sig(Ign|Blk)' /proc/self/status | cut -c1-7,18-"#, "1003"),
    (r#"$RUN grep -E 'Sig(Ign|Blk)' /proc/self/status | cut -c1-7,18-"#, "SigIgn"),
    (
        r#"$RUN sh -c 'touch ready; for _ in $(seq 20); do sleep 0.05; done; touch alive' & await ready
        disown; kill -KILL $!; sleep 2; ls . "$TMPDIR""#,
        "ready",
    ),
    // Programs, and the room for our own log.
    (r#"echo 'echo "no shebang: $1"' >plain; chmod +x plain; $RUN ./plain 'a b'"#, "no shebang: a b"),
    (r#"$RUN env | grep -vE '^(_|RUN)=' | sort | grep -v "$PWD""#, "SHLVL"),
    (r#"TMPDIR=/no/such $RUN seq 3000000 | tail -1"#, "3000000"),
    (r#"ulimit -f 8; $RUN seq 3000000 | tail -1; echo "${PIPESTATUS[0]}""#, "3000000\n0"),
    (r#"$RUN sh -c 'exit 77' 2>/dev/null; echo $?; $RUN ./missing 2>/dev/null; echo $?"#, "77\n127"),
    (r#"echo dying; exec $RUN sh -c 'kill -SEGV $$' 2>/dev/null"#, "dying"),
];

#[test]
fn a_command_under_whyred_does_what_it_does_bare() {
    let outcome = |script: &str, run: &str| {
        let variables = [("RUN", run), ("COUNTER", COUNTER), ("TMPDIR", "temporary")];
        let output = Job::new().shell(&format!("mkdir temporary; {HELPERS}\n{script}"), &variables);
        (
            output.status.code(),
            output.status.signal(),
            text(&output.stdout).to_string(),
            text(&output.stderr).to_string(),
        )
    };
    std::thread::scope(|threads| {
        for cases in CASES.chunks(7) {
            threads.spawn(move || {
                for (script, expected) in cases {
                    let bare = outcome(script, "");
                    assert!(bare.2.contains(expected), "{script}: {bare:?}");
                    assert_eq!(outcome(script, "whyred run --"), bare, "{script}");
                }
            });
        }
    });
}
