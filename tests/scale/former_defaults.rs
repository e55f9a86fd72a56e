//! Work folders of version 0.1.0, in which a line of tiles had the blank first in its goal.
//!
//! That version searched `line.txt` to depth 4 twice: into `assumed` with no setting, and into
//! `given` with `--set goal=BlankFirst`. Left to finish, it found 8 moves.

use crate::scale::folder::{contents, copy_fixture};
use crate::scale::program::Sandbox;

const SOLVE: &str = "--puzzle tiles line.txt --engine disk-bfs";

#[test]
fn a_folder_resumes_once_the_former_goal_is_set() {
    let sandbox = Sandbox::new();
    copy_fixture("line-0.1.0", sandbox.path());
    let before = contents(sandbox.path());
    for folder in ["assumed", "given"] {
        let command = format!("{SOLVE} --work-dir {folder} --set goal=BlankFirst");
        let resumed = sandbox.run(&command);
        assert_eq!(resumed.field("/cost"), [8]);
        assert_eq!(resumed.field("/stats/expanded"), [137]);
        // The layers that were added must open too.
        let again = sandbox.run(&command);
        assert_eq!(again.field("/solutions"), resumed.field("/solutions"));
        assert_eq!(again.field("/stats/expanded"), [0]);
    }
    let after = contents(sandbox.path());
    assert!(before.iter().all(|(name, bytes)| after[name] == *bytes));
}

#[test]
fn a_folder_is_left_whole_and_refused_for_any_other_goal() {
    let sandbox = Sandbox::new();
    copy_fixture("line-0.1.0", sandbox.path());
    let before = contents(sandbox.path());
    for folder in ["assumed", "given"] {
        for setting in ["", "--set goal=BlankLast"] {
            let refused = sandbox.run(&format!("{SOLVE} --work-dir {folder} {setting}"));
            refused.assert_failed(2, "a goal that was then the default");
        }
    }
    assert_eq!(contents(sandbox.path()), before);
}
