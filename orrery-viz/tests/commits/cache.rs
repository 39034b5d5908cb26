//! The one file.

use std::fs;

use orrery_viz::fields::commits::{CommitsError, History};
use proptest::prelude::*;

use crate::{
    Reader, account,
    mock::{Mock, Repo},
    sky, strands,
};

#[test]
fn a_history_comes_back_whole_packed_or_not() {
    let (history, reader) = (History::made_up(20, 3000), Reader::new());
    assert_eq!((history.repositories.len(), history.commit_count()), (20, 3000));
    history.save(reader.cache()).unwrap();
    assert_eq!(History::load(reader.cache()).unwrap(), history);
    fs::write(reader.cache(), format!("\u{feff}{}\r\n", reader.cached_text())).unwrap();
    assert_eq!(History::load(reader.cache()).unwrap(), history);
}

#[test]
fn the_manuals_example_opens_with_its_keys_in_any_order() {
    let manual = include_str!("../../../docs/commits.md");
    let example = manual.split("```").find_map(|block| block.strip_prefix("json\n")).unwrap();
    let (kind, rest) = example.trim_end().split_once(", ").unwrap();
    let reordered = format!("{{{},{:300}{}}}", &rest[..rest.len() - 1], "", &kind[1..]);
    let reader = Reader::new();
    for text in [example, &reordered] {
        fs::write(reader.cache(), text).unwrap();
        assert_eq!(
            strands(&History::load(reader.cache()).unwrap().repositories[0]),
            ["main: Begin"]
        );
    }
    for text in ["{}", r#"{"format": "other", "version": 1}"#] {
        fs::write(reader.cache(), text).unwrap();
        assert!(matches!(History::load(reader.cache()), Err(CommitsError::NotACache(_))));
    }
}

#[test]
fn no_other_file_is_replaced() {
    let (mock, mut reader) = (Mock::new([Repo::line("dome", 2)]), Reader::new());
    let history = History::made_up(1, 5);
    fs::write(reader.cache(), "my notes").unwrap();
    assert!(matches!(history.save(reader.cache()), Err(CommitsError::NotACache(_))));
    assert!(matches!(reader.read(&account(&mock)), Err(CommitsError::NotACache(_))));
    assert_eq!(fs::read(reader.cache()).unwrap(), b"my notes");

    fs::write(reader.cache(), "").unwrap();
    history.save(reader.cache()).unwrap();
    assert!(matches!(reader.read(&account(&mock)), Err(CommitsError::OtherHistory(_))));
    assert_eq!(History::load(reader.cache()).unwrap(), history);
}

#[test]
#[cfg(unix)]
fn a_pipe_is_not_taken_for_an_empty_file() {
    let reader = Reader::new();
    assert!(std::process::Command::new("mkfifo").arg(reader.cache()).status().unwrap().success());
    assert!(matches!(History::made_up(1, 5).save(reader.cache()), Err(CommitsError::NotACache(_))));
    assert!(!reader.cache().is_file());
}

#[test]
fn a_later_version_and_too_much_are_refused() {
    let reader = Reader::new();
    fs::write(reader.cache(), r#"{"format": "orrery-commits", "version": 2}"#).unwrap();
    assert!(matches!(History::load(reader.cache()), Err(CommitsError::Version { version: 2, .. })));
    fs::remove_file(reader.cache()).unwrap();
    History::made_up(History::MOST_REPOSITORIES + 1, 0).save(reader.cache()).unwrap();
    assert!(matches!(History::load(reader.cache()), Err(CommitsError::TooMany(..))));
}

proptest! {
    #![proptest_config(crate::seeded(24))]

    #[test]
    fn damage_is_never_read_as_another_history(place in 0.0..1.0_f64, bit in 0..8_u8) {
        let (history, reader) = (History::made_up(3, 200), Reader::new());
        history.save(reader.cache()).unwrap();
        let mut bytes = fs::read(reader.cache()).unwrap();
        let place = (place * bytes.len() as f64) as usize;
        fs::write(reader.cache(), &bytes[..place]).unwrap();
        prop_assert!(History::load(reader.cache()).is_err());
        bytes[place] ^= 1 << bit;
        fs::write(reader.cache(), &bytes).unwrap();
        prop_assert!(History::load(reader.cache()).ok().is_none_or(|read| read == history));
    }

    #[test]
    fn any_times_and_words_can_be_shown(times: [i64; 3], words in "(?s).{0,200}") {
        let mut history = History::made_up(1, 3);
        let repository = &mut history.repositories[0];
        repository.name.clone_from(&words);
        for (commit, time) in repository.strands.iter_mut().flat_map(|it| &mut it.commits).zip(times) {
            (commit.time, commit.subject) = (time, words.clone());
        }
        let sky = sky(history);
        let hover = sky.field().hover(sky.values(), &crate::moment(&sky, 0.0), [0.1, 0.0]).unwrap();
        prop_assert_eq!(hover.text.chars().filter(|letter| letter.is_control()).count(), 2);
    }
}
