//! Input as people bring it: each form gives the reading of the clean file, and bad input a message that names the cause.

use whyred_parser::internal::UserRules;
use whyred_parser::{NoticeKind, Status};

use crate::support::*;

fn xz(bytes: &[u8]) -> Vec<u8> {
    let mut writer = lzma_rust2::XzWriter::new(Vec::new(), lzma_rust2::XzOptions::with_preset(1)).unwrap();
    std::io::Write::write_all(&mut writer, bytes).unwrap();
    writer.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

fn base64(bytes: &[u8]) -> String {
    use base64::prelude::*;
    bytes.chunks(57).map(|line| BASE64_STANDARD.encode(line) + "\r\n").collect()
}

const MAIL: &str = "From: ci@example.com\r\nSubject: nightly\r\nMIME-Version: 1.0\r\n";

fn forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let each_line = |change: &dyn Fn(&str) -> String| {
        text.split_terminator('\n').map(|line| change(line) + "\n").collect::<String>()
    };
    let (bytes, half) = (text.as_bytes(), text.len() / 2);
    let twice = |pack: fn(&[u8]) -> Vec<u8>| [pack(&bytes[..half]), pack(&bytes[half..])].concat();
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect::<Vec<u8>>();
    let attached = format!(
        "{MAIL}Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\r\nSee the log.\r\n--b\r\nContent-Type: application/gzip\r\n\
         Content-Disposition: attachment; filename=build.log.gz\r\nContent-Transfer-Encoding: base64\r\n\r\n{}--b--\r\n",
        base64(&gzip(bytes))
    );
    let mut forms = vec![
        ("gzip members", twice(gzip)),
        ("zstd frames", twice(zstd)),
        ("xz streams", twice(xz)),
        ("gzip twice", gzip(&gzip(bytes))),
        ("zip", zip(&[("logs/build.log", bytes)])),
        ("attachment", attached.into()),
        ("BOM", format!("\u{feff}{text}").into()),
        ("UTF-16 from PowerShell", utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes)),
        ("UTF-16 BE", utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("fence", format!("```text\n{text}\n```\n").into()),
        ("quoted twice", each_line(&|line| format!("> > {line}")).into()),
        ("blank lines first", format!("\n  \n\n{text}").into()),
        ("padded lines", each_line(&|line| format!("{line}  ")).into()),
        ("no last line break", text.trim_end().into()),
        ("Buildkite's API", serde_json::json!({"content": text, "size": text.len()}).to_string().into()),
    ];
    if !text.contains('\r') && text.trim_end().contains('\n') {
        forms.push(("CR alone", text.replace('\n', "\r").into()));
    }
    if !text.contains("ha:") {
        forms.push(("ESC lost", text.replace('\x1b', "").into()));
    }
    forms
}

#[test]
fn every_form_of_every_fixture_reads_like_the_clean_file() {
    let mut faults = Vec::new();
    for name in fixture_names().into_iter().filter(|name| !name.ends_with(".eml") && !name.starts_with("plain/prose")) {
        let text = String::from_utf8(fixture(&name)).unwrap();
        let clean = outline(&parse(text.as_str()), false);
        for (form, bytes) in forms(&text) {
            let read = whyred_parser::parse("input", bytes).map(|build| outline(&build, false));
            faults
                .extend((read.as_ref() != Ok(&clean)).then(|| format!("{name} as {form}: {read:?}\n  not {clean:?}")));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_mails_body_is_decoded_and_its_changes_are_never_the_cause() {
    let body = format!(
        "See <https://ci.example.com/job/caf/3/display/redirect>\n\nChanges:\n\n[ada] fatal: fix No space left on device\n\n{}\n\
         [caf] $ /bin/sh -xe /tmp/jenkins1.sh\n<https://ci.example.com/job/caf/ws/src/a.c>:12: error: café undeclared\n\
         Build step 'Execute shell' marked build as failure\n",
        "-".repeat(42)
    );
    let printable = body.replace('é', "=C3=A9").replace("error: ", "err=\r\nor: ");
    for (encoding, encoded) in
        [("quoted-printable", printable), ("base64", base64(body.as_bytes())), ("8bit", body.clone())]
    {
        let build = parse(format!(
            "{MAIL}Content-Type: text/plain; charset=UTF-8\r\nContent-Transfer-Encoding: {encoding}\r\n\r\n{encoded}"
        ));
        assert!(build.findings[0].text.ends_with("error: café undeclared"), "{encoding}: {:?}", build.findings);
        assert_eq!((build.annotations[0].file.as_deref(), build.job.number.as_deref()), (Some("src/a.c"), Some("3")));
    }
}

#[test]
fn latin_1_and_stray_bytes_are_read() {
    let latin = parse(&b"a.c:1:1: error: caf\xe9 \x93x\x94\n"[..]);
    assert_eq!(
        (latin.findings[0].text.as_str(), latin.notices[0].kind),
        ("a.c:1:1: error: café “x”", NoticeKind::Decoded)
    );
    assert_eq!(parse(&b"\xc3\xa9\na.c:1:1: error: \xff\n"[..]).findings[0].text, "a.c:1:1: error: ÿ");
}

#[test]
fn a_recipe_in_table_borders_reads_like_the_clean_file() {
    let clean = text_of("public/examples/recipe.json");
    let bordered = parse(clean.lines().map(|line| format!("| {} |\n", line.trim())).collect::<String>());
    assert_eq!(outline(&bordered, true), outline(&parse(clean), true));
    assert_eq!(bordered.notices[0].kind, NoticeKind::Repaired);
}

#[test]
fn a_recipe_may_follow_comments() {
    let clean = text_of("public/examples/recipe.json");
    assert_eq!(outline(&parse(format!("// basic.json\n# trained\n{clean}")), false), outline(&parse(clean), false));
}

#[test]
fn a_damaged_archive_gives_what_could_be_read() {
    let filler: String = (0..60_000u64).map(|n| format!("line {}\n", n * n * 7919 % 1_000_000_007)).collect();
    let log = format!("a.c:1:1: error: early\n{filler}");
    for packed in
        [gzip(log.as_bytes()), zstd(log.as_bytes()), xz(log.as_bytes()), zip(&[("build.log", log.as_bytes())])]
    {
        let build = parse(&packed[..packed.len() * 3 / 4]);
        assert!(build.notices.iter().any(|notice| notice.kind == NoticeKind::Damaged));
        assert!(build.findings[0].text.ends_with("early") && build.source.lines > 10_000, "{:?}", build.source);
    }
}

#[test]
fn a_runs_zip_is_one_build_with_its_steps_real_names() {
    let (failed, passed) = (fixture("github/script-prints-a-run-group.log"), fixture("github/one-step.log"));
    let step: Vec<u8> = failed.split_inclusive(|&byte| byte == b'\n').skip(6).take(11).flatten().copied().collect();
    let files = [
        ("1_build.txt", &failed[..]),
        ("build/system.txt", b"queued"),
        ("build/3_Compile it.txt", &step),
        ("lint/2_Lint.txt", &passed),
    ];
    let build = parse(zip(&files));
    let jobs: Vec<_> =
        build.steps.iter().filter(|step| step.depth == 0).map(|step| (step.title(), step.status)).collect();
    assert_eq!(jobs, [("build", Status::Failure), ("lint", Status::Success)]);
    assert_eq!(
        (build.verdict.status, build.steps[build.findings[0].step.unwrap()].title()),
        (Status::Failure, "Compile it")
    );
    assert_eq!(build.steps.last().unwrap().title(), "Lint");
}

#[test]
fn unrelated_files_are_a_list_but_metrics_join_their_log() {
    let (log, metrics) = (fixture("rustwide/crater-fails-twice.log"), "unstable_feature_usage_metrics-dial-0a.json");
    let read = |files| {
        open(files, &UserRules::default())
            .into_iter()
            .map(|opened| opened.map(|opened| opened.build))
            .collect::<Vec<_>>()
    };
    let list = read(vec![("a", log.clone()), ("b", Vec::new()), ("c", fixture("gitlab/copied-from-the-page.log"))]);
    assert_eq!(
        list.iter().map(|build| build.as_ref().ok().map(|build| build.verdict.status)).collect::<Vec<_>>(),
        [Some(Status::Failure), None, Some(Status::Success)]
    );

    let companions =
        [(metrics, fixture(&format!("rustc-metrics/{metrics}"))), ("rustc-ice.txt", fixture("cargo/rustc-ice.txt"))];
    for files in [companions.to_vec(), [&companions[..], &[("log", log)]].concat()] {
        let [Ok(build)] = &read(files)[..] else { panic!("not one build") };
        assert_eq!(
            (build.features[0].name.as_str(), &build.features[0].library[..]),
            ("dial", &["iter_intersperse".to_string()][..])
        );
        assert!(build.findings.iter().any(|finding| finding.kind == "compiler-crash"));
    }
}

#[test]
fn a_missing_head_or_tail() {
    let log = text_of("public/examples/github-actions.log");
    let headless = parse(&log[log.find("Collecting jinja2").unwrap()..]);
    assert_eq!(headless.findings[0].summary, parse(log.as_str()).findings[0].summary);
    let cut = parse(&log[..log.find("Collecting jinja2").unwrap()]);
    assert_eq!((cut.verdict.status, cut.notices[0].kind), (Status::Unknown, NoticeKind::Truncated));
    assert!(cut.findings.iter().all(|finding| finding.tentative));
    assert_eq!(parse(fixture("github/one-step.log")).headline().outcome, "No failure in this part");
}

#[test]
fn a_host_that_shows_only_after_the_head_is_still_read() {
    let build =
        parse(["waiting\n".repeat(40_000).into_bytes(), fixture("github/script-prints-a-run-group.log")].concat());
    assert_eq!((&build.formats[..], build.verdict.status), (&["github".to_string()][..], Status::Failure));
    assert_eq!(build.findings[0].text, "src/io.c:8:1: error: expected ';' before '}' token");
}

#[test]
fn a_cut_recipe_keeps_its_whole_steps() {
    let build = parse("[\n{\"name\": \"a\", \"cmd\": []},\n{\"name\": \"b\", \"cm");
    assert_eq!((build.steps.len(), build.verdict.status), (1, Status::Unknown));
    assert_eq!(build.notices[0].text, "The JSON is cut off at line 3, column 18. What stands before that is shown.");
}

#[test]
fn bad_input_is_named() {
    for (bytes, message) in [
        (&b""[..], "it is empty"),
        (b"\xef\xbb\xbf \r\n", "it is empty"),
        (b"\x89PNG\r\n\x1a\n", "it is a PNG image, not a text log"),
        (b"\0\x01\x02\x03\x04\x05abc", "it is binary data, not a text log"),
        (b"\x1f\x8b\x08", "nothing in it can be read"),
        (b"PK\x03\x04", "nothing in it can be read: the zip holds no file"),
        (b"[\n {\"name\": \"a\", \"cmd\": [\"x", "the JSON is cut off at line 2, column 26"),
        (b"[\n {\"name\": oops}]", "the JSON is malformed (expected value) at line 2, column 11"),
        (b"{\"name\": \"shop\", \"version\": 1}", "it holds an object with \"name\", \"version\""),
        (b"[{\"name\": \"Ada\", \"age\": 36}]", "it holds a list with an object"),
        (b"[\"a\", \"b\"]", "it holds a list with a string"),
        (b"[1, 2]", "it holds a list with a plain value"),
    ] {
        assert!(refusal(bytes).contains(message), "{:?} is not {message:?}", refusal(bytes));
    }
}

#[test]
fn utf_16_without_a_byte_order_mark_is_refused_by_name() {
    let bytes: Vec<u8> = "make: *** [all] Error 1\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(refusal(bytes).contains("UTF-16 without a byte order mark"));
}

#[test]
fn the_log_of_another_ci_after_the_verdict_is_a_job_of_its_own() {
    let build = parse([fixture("travis/retry-then-script-fails.log"), fixture("github/one-step.log")].concat());
    let jobs: Vec<_> = build.steps.iter().filter(|step| step.depth == 0).map(|step| step.status.name()).collect();
    assert_eq!((build.verdict.status.name(), jobs), ("failure", vec!["failure", "success"]));
}

#[test]
fn only_a_runners_own_start_shows_that_the_job_before_was_cut_off() {
    let jobs = |middle: &str| {
        let step = "##[group]Run make\nmake\n##[endgroup]\ncc -c a.c\n";
        let build =
            parse(format!("Current runner version: '2'\n{step}{step}{middle}\n{step}Cleaning up orphan processes\n"));
        (build.steps.iter().filter(|step| step.name.starts_with("Job ")).count(), build.verdict.status.name())
    };
    assert_eq!(jobs("Requested labels: linux"), (0, "success"));
    assert_eq!(jobs("Requested labels: linux\nCurrent runner version: '2'"), (2, "unknown"));
}

/// Long stretches of a log are cut on a second thread, which has to give way at each of these changes.
#[test]
fn a_long_log_reads_like_a_short_one_through_changes_of_host_and_encoding() {
    let read = |filler_rows: usize| {
        let filler =
            |stamp: &str| format!("{stamp}\x1b[32mcompiling\x1b[0m one more file of the many\n").repeat(filler_rows);
        let github = |text: &str| behind(text.as_bytes(), |_| "2026-01-01T10:00:00.0000000Z ".into());
        let build = parse(
            [
                b"Started by timer\n[ws] $ /bin/sh -xe /tmp/jenkins1.sh\n".to_vec(),
                filler("").into(),
                b"a.c:1:1: error: caf\xe9 is not declared\n".to_vec(),
                filler("").into(),
                "\n".repeat(filler_rows * 4).into(),
                filler("").into(),
                b"Build step 'Execute shell' marked build as failure\nFinished: FAILURE\n".to_vec(),
                github("Current runner version: '2'\n##[group]Run make\nmake\n##[endgroup]\n"),
                filler("2026-01-01T10:00:00.0000000Z ").into(),
                github("b.c:2:2: error: tea is not declared\n##[error]Process completed with exit code 2.\n"),
            ]
            .concat(),
        );
        let errors = build.findings.iter().filter(|finding| finding.kind == "compile-error");
        let errors = errors.map(|finding| (finding.text.clone(), finding.anchor.line)).collect::<Vec<_>>();
        (build.steps.iter().map(|step| (step.name.clone(), step.status)).collect::<Vec<_>>(), errors)
    };
    for rows in [10, 27_000] {
        let (steps, errors) = read(rows);
        assert_eq!(steps, read(10).0);
        let expected = [
            ("a.c:1:1: error: café is not declared", rows + 3),
            ("b.c:2:2: error: tea is not declared", 8 * rows + 10),
        ];
        assert_eq!(errors, expected.map(|(text, line)| (text.to_string(), line as u64)));
    }
}
