"""Where a structure database describes a domain."""

import re


def web_page(domain: str) -> tuple[str, str] | None:
    """The site and address of a domain's page, if its id has the form of a SCOP or CATH one."""
    if re.fullmatch(r"[dg]\d[a-z0-9]{3}[a-zA-Z0-9_.][a-z0-9_]", domain):
        return "SCOPe", f"https://scop.berkeley.edu/sid=d{domain[1:]}"
    if re.fullmatch(r"\d[a-z0-9]{3}[A-Za-z0-9]\d\d", domain):
        return "CATH", f"https://www.cathdb.info/version/latest/domain/{domain}"
    return None
