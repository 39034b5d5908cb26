//! The token goes to the API's host, and nowhere else.

use std::{cell::Cell, sync::Mutex};

use log::{Level, LevelFilter, Log, Metadata, Record};
use orrery_viz::fields::commits::{CommitsError, GitHub};
use serde_json::json;

use crate::{
    Reader, account,
    mock::{Mock, Reply, Repo, TOKEN},
};

#[test]
fn redirections_and_paging_links_do_not_lead_off_the_host() {
    let (mock, other) = (Mock::new([]), Mock::new([]));
    let bare = |mock: &Mock| mock.address.replace("http://", "");
    let lures = [
        format!("{}/a", other.address),
        format!("//{}/a", bare(&other)),
        format!("{}@{}/a", mock.address, bare(&other)),
        format!("https://{}/a", bare(&mock)),
        mock.address.replace("127.0.0.1", "localhost"),
    ];
    for lure in lures {
        let page = Reply::new(200, json!([{ "name": "dome" }]));
        let moved = [301, 302, 307].map(|status| Reply::saying(status, "").with("Location", &lure));
        for reply in moved.into_iter().chain([page.with("Link", format!("<{lure}>; rel=\"next\""))])
        {
            mock.meddle(move |_, _| reply.clone());
            let result = Reader::new().read(&account(&mock));
            assert!(matches!(result, Err(CommitsError::Elsewhere(_))), "{lure}: {result:?}");
            assert_eq!((mock.state().requests.len(), other.state().requests.len()), (1, 0));
        }
    }
}

#[test]
fn redirections_within_the_host_are_followed_but_not_for_ever() {
    let mock = Mock::new([Repo { is_private: true, ..Repo::line("new", 4) }]);
    for start in [mock.address.clone(), String::new()] {
        mock.meddle(move |request, reply| match &request.target {
            old if old.contains("/old/") => Reply::saying(301, "Moved Permanently")
                .with("Location", format!("{start}{}", old.replace("/old/", "/new/"))),
            list if list.starts_with("/users") => Reply::new(200, json!([{ "name": "old" }])),
            _ => reply,
        });
        assert_eq!(Reader::new().read(&account(&mock)).unwrap().commit_count(), 4);
    }
    let page = Reply::new(200, json!([{ "name": "a" }])).with("Link", "</a>; rel=next");
    for circle in [Reply::saying(302, "").with("Location", "/a"), page] {
        mock.meddle(move |_, _| circle.clone());
        let result = Reader::new().read(&account(&mock));
        assert!(matches!(result, Err(CommitsError::Unintelligible(_))), "{result:?}");
    }
}

#[test]
fn a_token_that_comes_back_is_neither_kept_nor_shown() {
    let mut careless = Repo::line("dome", 1);
    // The second would be cut in the middle of the token.
    careless.commits = vec![(TOKEN.into(), vec![]), ("x".repeat(105) + TOKEN, vec![0])];
    careless.branches = [(TOKEN.into(), 1)].into();
    let (mock, mut reader) = (Mock::new([careless]), Reader::new());
    let github = account(&mock);
    let mut told = format!("{github:?} {:?}", reader.read(&github).unwrap());
    told += &reader.cached_text();

    for reply in [
        Reply::saying(422, &format!("Bearer {TOKEN}")),
        Reply::new(200, json!([{ "name": "a", "private": TOKEN }])),
        Reply::saying(302, "").with("Location", format!("ftp:{TOKEN}")),
    ] {
        mock.meddle(move |_, _| reply.clone());
        let error = Reader::new().read(&github).unwrap_err();
        told += &format!("{error} {error:?}");
    }
    let mistaken = GitHub::new(TOKEN).unwrap().with_api(&mock.address).unwrap();
    told += &format!("{:?}", Reader::new().read(&mistaken.with_token(TOKEN).unwrap()));
    told += &format!("{:?}", github.with_token(&format!("{TOKEN}\r\nX: y")).unwrap_err());
    assert!(told.contains("[token]") && !told.contains(&TOKEN[..12]), "{told}");
}

#[test]
fn an_address_that_could_be_overheard_is_refused_before_any_request() {
    let with = |address| GitHub::new("observatory").unwrap().with_api(address).map(drop);
    for address in
        ["http://example.com", "http://127.0.0.1.example.com", "example.com", "ftp://[::1]"]
    {
        assert!(matches!(with(address), Err(CommitsError::Api)), "{address}");
    }
    assert!(!with("https://me:hunter@example.com").unwrap_err().to_string().contains("hunter"));
    assert!(with("https://example.com/api/v3/").and(with("http://[::1]:8000")).is_ok());
}

/// Records what is logged, at a level that each thread sets for itself.
struct Diary(Mutex<String>);

thread_local!(static LEVEL: Cell<Level> = const { Cell::new(Level::Error) });

impl Log for Diary {
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.level() <= LEVEL.get()
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            *self.0.lock().unwrap() += &record.args().to_string();
        }
    }

    fn flush(&self) {}
}

#[test]
fn a_programs_log_never_gets_the_token() {
    static DIARY: Diary = Diary(Mutex::new(String::new()));
    log::set_logger(&DIARY).unwrap();
    log::set_max_level(LevelFilter::Trace);
    let mock = Mock::new([Repo::line("dome", 1)]);
    LEVEL.set(Level::Debug);
    Reader::new().read(&account(&mock)).unwrap();
    LEVEL.set(Level::Trace);
    assert!(matches!(Reader::new().read(&account(&mock)), Err(CommitsError::TokenWouldBeLogged)));
    let diary = DIARY.0.lock().unwrap();
    assert!(diary.contains("GET") && !diary.contains(&TOKEN[..7]));
}
