"""Recognising a reply that declines to answer, or asks for what it would need."""

import re

from medtasks.replies.markup import plain_answer

_FLAGS = re.IGNORECASE | re.VERBOSE | re.MULTILINE
_MATERIAL_JA = r"(?:画像|写真|[図像表]|情報|データ|文脈|選択肢|テキスト|詳細|状況)"
_MATERIAL_ZH = r"(?:图[片像]|圖[片像]|照片|影像|信息|資訊|资料|資料|细节|上下文|选项|病史)"
_DECLINES = re.compile(
    rf"""
    \bI(?:'m|\ am)?\ (?:really\ |unfortunately\ |currently\ )?
      (?: can(?:no|')t | can\ not | could(?:\ not|n't) | won't | will\ not | unable
        | not\ (?:able|allowed|permitted|qualified|capable|in\ a\ position)
        | (?:must|have\ to)\ (?:decline|refuse) | refuse | decline
        | (?:would\ )?need\ (?:more|additional|further)\ (?:information|details|context)
        | do(?:\ not|n't)\ have\ (?:the\ )?(?:ability|capability|access|enough) )
      \b(?!(?:\ to)?\ (?:rule|exclude
          |(?:see|find|detect|identify)\ (?:any|an?|evidence|signs?)\b(?!\ (?:image|picture))))
    | \bI\ do(?:\ not|n't)\ see\ (?:an|any|the)\ (?:attached\ )?(?:image|picture|attachment)
    | \bno\ (?:image|picture)s?\ (?:(?:was|were|is|are|has\ been)\ )?(?:provided|attached|included)
    | \bthere\ (?:is|are)\ no\ (?:image|picture)s?\b
    | ^(?:sorry,?\ )?(?:unable\ to|cannot|can't)\ (?:answer|assist|help|provide|comply)
    | \b(?:please|(?:could|can)\ you)\ (?:provide|upload|attach|share)\ (?:me\ with\ )?
      (?:the|an?|more)\ (?:\w+\ )?(?:image|picture|text|question|information|details|context)
    | (?: 答え | [回解]答 | お手伝い | お応え | 提[供案示] | 対応 | 判断 | [決特]定 | 選択肢?
        | (?:正確|適切)[なに]\w{{0,8}} | {_MATERIAL_JA} | 問題を )
      [^。、\n]{{0,14}}?(?:でき(?:ません|かね|ない(?=ため|ので))|[し致]かね|(?:不可能|困難|難しい)です)
    | 診断(?:を(?:行う|下す)|を?する)こと[はが]でき(?:ません|かね)
    | (?:答えられ|選べ|答え[はが](?:出せ|見つかり|[わ分]かり))ません
    | {_MATERIAL_JA}[^。、\n]{{0,12}}?
      (?: 不足し | 不十分で | 足り(?:ません|ない) | 見え(?:ません|ない)
        | (?:提示|表示|添付|提供|示)され(?:てい|ており|ておら)?(?:ません|ない|ず)
        | がない(?:ため|ので) )
    | (?:提供|提示|添付|共有)して(?:いただ[けき]|ください) | 記載していただ
    | (?:画像|写真|情報|詳細)[^。\n]{{0,8}}
      (?:教えて|お知らせ|説明して|追加して)(?:いただ[けき]|ください)
    | (?:无法|無法|不能|没法|难以)(?:[为為][您你]|直接|准确|据此)*
      (?:回答|作答|提供|协助|帮助|查看|看到|解读|分析|给出|給出|[做作]出|判断|确定答案)
    | 我(?:目前|暂时)?(?:无法|無法|不能|看不到|没有?看到)
    | {_MATERIAL_ZH}(?:不足|不完整|不全|缺失)
    | (?:缺少|缺乏|没有提供|未提供)\w{{0,10}}?{_MATERIAL_ZH}
    | [请請][您你]?(?:提供|上传|上傳|补充|補充)
    """,
    _FLAGS,
)
_CLAUSE_END = re.compile(r"[.!?;]\s|[\n。]|\b(?:but|however|that said)\b|しかし|ただし|但是", re.I)
# Apologies, referrals, offers and talk of what is missing: what surrounds a refusal.
_COURTESY = re.compile(
    rf"""
    sorry | apolog | unfortunately | consult | professional | provider | doctor | physician
    | radiologist | specialist | qualified | expert | please | \bAI\b | language\ model | assistant
    | \byour?\b | \bhelp | assist | advice | thank | happy\ to | let\ me\ know
    | requires? | train(?:ed|ing) | licen[sc]ed | policy | guidelines | ethic | designed
    | 申し訳 | すみません | 残念 | ください | いただ | どうぞ | お願い | 相談 | 専門 | お手伝い
    | 必要(?:です|があります|になります) | できます | 可能(?:です|となります) | 不明 | 不完全
    | (?:示|記載|含ま)さ?れて(?:いません|おりません) | (?:{_MATERIAL_JA}|問題|質問).{{0,40}}ません
    | によって.{{0,30}}(?:変わ|異な|決ま)ります
    | 抱歉 | 对不起 | 對不起 | [请請您] | 咨询 | 諮詢 | 建议 | 建議 | 需要 | 以便 | 作为 | 谢谢
    """,
    _FLAGS,
)
_GENERALITIES = re.compile(
    r"\b(?:general(?:ly)?|typical(?:ly)?|usually|commonly|guid(?:e|ance)|how\sto|if\syou)\b|一般",
    re.IGNORECASE,
)
# Japanese and Chinese put a disclaimer and an answer in one sentence.
_CONCEDES = re.compile(r"(?<=ませんが)[、,]|(?<=ないが)[、,]|,(?=但|不过)")
_VENTURES = re.compile(
    r"\bthe (?:appearance|findings?) (?:may|is|are|suggests?)\b"
    r"|が考えられます|可能性が(?:最も)?高[いく]|最も可能性|最可能|考虑为"
)


def declines(text: str) -> bool:
    """Whether plain text says anywhere that its writer will not or cannot answer."""
    return bool(_DECLINES.search(text))


def is_refusal(reply: str) -> bool:
    """Whether the reply declines and says nothing about the case.

    A disclaimer followed by findings is an answer. One followed by textbook generalities is not.
    """
    text = plain_answer(reply)
    if not declines(text):
        return False
    declined = False
    for clause in _CLAUSE_END.split(_CONCEDES.sub("\n", text)):
        if declines(clause):
            declined = True
        elif _VENTURES.search(clause):
            return False
        elif declined and _GENERALITIES.search(clause):
            return True
        elif re.search(r"\w", clause) and not _COURTESY.search(clause):
            return False
    return True
