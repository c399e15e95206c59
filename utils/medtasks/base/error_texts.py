"""Telling a server's error that came as a response. Medicine has errors and limiting rates too."""

import re

_LONGEST = 500
_ERROR = re.compile(
    r"\A\W{0,3}(?:error|exception|エラー|错误)\W{0,2}(?:[:：\]]|\d{3}\b|\Z)"
    r"|\b(?:server|internal|api|network|connection|http|gateway|unexpected|upstream) error\b"
    r"|\berror (?:code|(?:has )?occurred|(?:while )?(?:processing|generating))\b"
    r"|(?-i:\b[A-Z]\w{2,40}(?:Error|Exception)\b)"
    r"|\b(?:service|server|model) (?:is )?(?:(?:currently|temporarily) )?"
    r"(?:unavailable|overloaded|busy|not loaded)\b"
    r"|\b(?:rate limit|quota) (?:exceeded|reached|exhausted)|\bexceeded your (?:current )?quota"
    r"|\b(?:request|connection) (?:timed out|refused)|\btoo many requests\b|\btry again later\b"
    r"|\bbad gateway\b|\bgateway time-?out\b|\bhealthy upstream\b|\bapi key\b|\bout of memory\b"
    r"|\bsomething went wrong\b|\bfailed to obtain answer\b"
    r"|エラーが発生しました|服务器繁忙|请稍后[再重]试",
    re.IGNORECASE,
)


def is_error_text(text: str) -> bool:
    return len(text) <= _LONGEST and bool(_ERROR.search(text.strip()))
