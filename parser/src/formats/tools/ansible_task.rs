//! The name of an Ansible task, which comes from its banner or from the table of times.

use crate::formats::prelude::*;

/// Names `task`. Its title in the tree leaves out the role, which would push the rest out of sight.
pub(super) fn name_task(task: Id, name: &str, cx: &mut Cx) {
    cx.step(task).name = words::shorten(name, 300);
    if let Some((_, title)) = name.split_once(" : ").filter(|(role, _)| !role.contains(' ')) {
        cx.retitle(task, title);
    }
}
