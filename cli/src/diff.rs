//! `whyred diff`: two files, two folders or two revisions.

use std::path::Path;

use whyred_parser::internal::{Compared, Shareable, Side, Work, compare, share};

use crate::arguments::Diff;
use crate::progress::Progress;
use crate::rules::Rules;
use crate::{files, revisions, sharing, terminal};

/// The comparison in the form that was asked for.
pub fn report(diff: &Diff) -> Result<String, String> {
    if !diff.sharing.note.is_empty() {
        return Err("a comparison's link holds no note; leave out --note".into());
    } else if diff.sharing.cause.is_some() {
        return Err("a comparison's link holds no chosen cause; leave out --cause".into());
    }
    diff.sharing.check_base()?;
    let range = diff.before.to_str().filter(|text| text.contains("..") && !diff.before.exists());
    let sides = match (range, &diff.after[..]) {
        // A path that is missing is more likely a slip than a range.
        (Some(range), paths) if !range.starts_with("../") && !range.contains("/../") => revisions::sides(range, paths)?,
        (_, [after]) => [side(&diff.before)?, side(after)?],
        _ => return Err("give two files or two folders, or two revisions as A..B".into()),
    };
    let compared = compared(sides)?;
    let comparison =
        compared.comparison().ok_or(format!("{} holds several runs; give it as --baseline", diff.before.display()))?;
    if !diff.link && !diff.markdown {
        return Ok(if diff.json { comparison.to_json() } else { terminal::comparison::render(comparison) });
    }
    let secrets = match &compared {
        Compared::Builds(log) => sharing::secrets_of(log, &sharing::secrets_at_hand())?,
        Compared::Folders(_) => sharing::secrets_at_hand(),
    };
    let shared = share(Shareable::Comparison(comparison), &secrets, &diff.sharing.options());
    let shared = shared.map_err(|error| format!("no link: {error}"))?;
    if diff.link {
        diff.sharing.warn_if_local();
    }
    Ok(if diff.link { shared.url + "\n" } else { shared.markdown })
}

fn compared(sides: [Side; 2]) -> Result<Compared, String> {
    let (files, mut earlier, later) = (Progress::of_files(), Some(Progress::of_bytes()), Progress::of_bytes());
    let show = async |work: Work<'_>| match work {
        Work::Files(done, total) => files.show(done, total),
        Work::Earlier(progress) => earlier.iter().for_each(|bar| bar.show(progress.done, progress.total)),
        Work::Later(progress) => {
            earlier = None;
            later.show(progress.done, progress.total);
        }
    };
    pollster::block_on(compare(sides, Rules::read(None)?.options(), show))
}

fn side(path: &Path) -> Result<Side, String> {
    let (name, is_folder) = (path.display().to_string(), path.is_dir());
    let files = if is_folder { files::open_folder(path)? } else { vec![files::open(path)?] };
    // Git gives its tool only the files that differ.
    let is_excerpt = std::env::var_os("GIT_DIFFTOOL_EXTCMD").is_some();
    Ok(Side { name, files, is_folder, pick: None, is_excerpt })
}
