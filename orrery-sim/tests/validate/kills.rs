//! Runs that are killed again and again.
#![cfg(all(unix, feature = "cli"))]

#[path = "../run/killer.rs"]
mod killer;

#[test]
fn two_hundred_kills_change_no_byte() {
    killer::kill_and_resume(200);
}
