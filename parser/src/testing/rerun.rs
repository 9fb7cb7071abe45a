//! Writes the shell command that runs just the failed tests. Every word is quoted, so a test's name stays a name.

use super::Watcher;
use crate::model::{Build, FailedTest};
use crate::text::Pattern;

/// A longer command is of no use to anyone, and some shells refuse it.
const LONGEST: usize = 30_000;

#[derive(Clone, Copy)]
pub(super) enum Style {
    Pytest,
    Unittest,
    Cargo,
    Nextest,
    Jest,
    Vitest,
    Maven,
    Dotnet,
    Phpunit,
    /// The runner prints a command for each failed test, and takes its seed behind this flag.
    Printed(&'static str),
}

/// A failed test's name, and the name of the file or the package that its step stands under.
type Test<'a> = (&'a str, &'a str);

/// Writes the command. `style` is that of the runner that counted the tests, and is `None` for Go, which counts none.
pub(super) fn line(
    style: Option<Style>,
    said: &Watcher,
    build: &Build,
    failed: &[(&FailedTest, Option<usize>)],
) -> Option<String> {
    let outer = |step: Option<usize>| {
        build.lineage(step).map(|at| build.steps[at].name.as_str()).skip(1).find(|it| it.contains(['.', '/']))
    };
    let tests: Vec<Test> = failed.iter().map(|&(test, step)| (test.name.as_str(), outer(step).unwrap_or(""))).collect();
    let names = || tests.iter().map(|&(name, _)| name);
    let seed = |flag: &str| said.seed.iter().map(|seed| format!("{flag}={seed}")).collect::<Vec<_>>();
    let words = match style {
        Some(Style::Pytest) => [pytest(&tests), seed("--randomly-seed")].concat(),
        Some(Style::Unittest) => command("python -m unittest", names().map(unittest_name).collect::<Option<Vec<_>>>()?),
        Some(Style::Cargo) => cargo(said, &tests)?,
        Some(Style::Nextest) => {
            command("cargo nextest run -- --exact", names().filter_map(|name| name.rsplit(' ').next()))
        }
        Some(Style::Jest) => [by_title("npx jest", " › ", &tests), seed("--seed")].concat(),
        Some(Style::Vitest) => [by_title("npx vitest run", " > ", &tests), seed("--sequence.seed")].concat(),
        Some(Style::Maven) => command("mvn test", [format!("-Dtest={}", joined(names().map(maven_name), ","))]),
        Some(Style::Dotnet) => {
            let filters = names().map(|name| format!("FullyQualifiedName~{}", without_arguments(name)));
            command("dotnet test --filter", [joined(filters, "|")])
        }
        Some(Style::Phpunit) => command(
            "vendor/bin/phpunit --filter",
            [joined(names().map(|name| regex::escape(without_arguments(name))), "|")],
        ),
        Some(Style::Printed(flag)) => [printed(&said.printed)?, seed(flag)].concat(),
        None => printed(&said.printed).or_else(|| Some([go(&tests)?, seed("-shuffle")].concat()))?,
    };
    shlex::try_join(words.iter().map(String::as_str)).ok().filter(|line| line.len() <= LONGEST && !line.contains('…'))
}

fn command(start: &str, arguments: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    start.split(' ').map(String::from).chain(distinct(arguments)).collect()
}

fn distinct(items: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    let mut seen = foldhash::HashSet::default();
    items.into_iter().map(Into::into).filter(|item: &String| !item.is_empty() && seen.insert(item.clone())).collect()
}

fn joined(items: impl Iterator<Item = impl Into<String>>, joint: &str) -> String {
    distinct(items).join(joint)
}

fn without_arguments(name: &str) -> &str {
    name.split(['(', '[', ' ']).next().unwrap_or(name)
}

/// Without its short summary, pytest does not say in which file a test is.
fn pytest(tests: &[Test]) -> Vec<String> {
    let names = || tests.iter().map(|&(name, _)| name);
    if names().all(|name| name.contains(".py")) {
        return command("pytest", names());
    }
    command("pytest -k", [joined(names().filter_map(|name| without_arguments(name).rsplit(['.', ':']).next()), " or ")])
}

/// Turns `test_sum (shop.CartTest)` into a dotted name. Since Python 3.11, the brackets hold the method too.
fn unittest_name(name: &str) -> Option<String> {
    static NAME: Pattern = Pattern::new(r"^(\w+) \(([\w.]+)\)");
    // A script that ran its own tests is called `__main__`, by which name nothing can load them.
    let [method, class] = NAME.captures(name).filter(|[_, class]| !class.starts_with("__main__"))?;
    Some(if class.ends_with(&format!(".{method}")) { class.into() } else { format!("{class}.{method}") })
}

/// Gives `None` if a doctest failed, since no filter takes its name.
fn cargo(said: &Watcher, tests: &[Test]) -> Option<Vec<String>> {
    let target = match &said.printed[..] {
        [only] => only.clone(),
        _ => vec!["--workspace".into(), "--no-fail-fast".into()],
    };
    let names =
        tests.iter().map(|&(name, _)| Some(name).filter(|name| !name.contains(' '))).collect::<Option<Vec<_>>>()?;
    Some([command("cargo test", target), command("-- --exact", names)].concat())
}

/// Go's filter takes one level at a time, so a subtest runs with its siblings.
fn go(tests: &[Test]) -> Option<Vec<String>> {
    static NAME: Pattern = Pattern::new(r"^((?:Test|Example|Fuzz)\w*)(?:/|$)");
    let names = tests.iter().map(|(name, _)| NAME.captures(name).map(|[top]| top)).collect::<Option<Vec<_>>>()?;
    let packages = tests.iter().map(|&(_, package)| {
        if package.is_empty() || NAME.is_match(package) || package.contains(' ') { "./..." } else { package }
    });
    Some([command("go test", packages), command("-run", [format!("^({})$", joined(names.into_iter(), "|"))])].concat())
}

/// Jest and Vitest match a test's titles with spaces between them, where their reports have `separator`.
fn by_title(start: &str, separator: &str, tests: &[Test]) -> Vec<String> {
    let files = command(start, tests.iter().map(|&(_, file)| file).filter(|file| !file.contains(' ')));
    if tests.iter().any(|&(name, file)| name == file || name == "Test suite failed to run") {
        return files;
    }
    let escape = |c: char| [r"\^$.|?*+()[]{}".contains(c).then_some('\\'), Some(c)];
    let titles = tests
        .iter()
        .map(|(name, _)| name.replace(separator, " ").chars().flat_map(escape).flatten().collect::<String>());
    [files, command("-t", [format!("^ ?({})$", joined(titles, "|"))])].concat()
}

fn maven_name(name: &str) -> String {
    static OLD: Pattern = Pattern::new(r"^(\w+)(?:\[.*\])?\(([\w.$]+)\)$");
    match (OLD.captures(name), without_arguments(name).rsplit_once('.')) {
        (Some([method, class]), _) if class.contains('.') && !method.contains('.') => format!("{class}#{method}"),
        (_, Some((class, method))) if method.starts_with(char::is_lowercase) => format!("{class}#{method}"),
        _ => without_arguments(name).into(),
    }
}

/// Joins the commands that a runner printed, if they differ from the first only in their last word. Any others are left
/// out.
fn printed(commands: &[Vec<String>]) -> Option<Vec<String>> {
    let (_, start) = commands.first()?.split_last()?;
    let targets = commands.iter().filter_map(|words| words.split_last()).filter(|(_, own)| *own == start);
    let words = [start.to_vec(), distinct(targets.map(|(target, _)| target.as_str()))].concat();
    Some(words).filter(|words| !words[0].starts_with('-'))
}
