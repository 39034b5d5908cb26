pub(in crate::io) fn write(
    path: &std::path::Path,
    _: &crate::io::Header,
    _: &crate::Bodies,
) -> Result<crate::io::losses::Losses, crate::io::Error> {
    Err(crate::io::Error::new(
        path,
        crate::io::Problem::Unsupported("this version does not write text tables".to_owned()),
    ))
}
