/** Common given names in several languages. Those that are also everyday words or well-known places are left out. */
export const GIVEN_NAMES: ReadonlySet<string> = new Set(
  `aaron abdul adam ahmad ahmed aisha alan albert alejandro alex alexander ali alice amanda amit amy ana andrea andreas andrew angela
   ann anna anne anthony antonio arjun ashley barbara ben benjamin betty bob brian bruce camille carl carlos carmen carol catherine
   charles chloe chris christine christopher claire claudia cynthia dan daniel dave david deborah dennis diana diego dmitri donald donna
   edward elena elizabeth emily emma eric erik eva eve fatima fernando francesco francisco frank fred gabriel gary george giovanni
   giulia greg hannah hans harry hassan helen henry hiroshi ian ibrahim igor isabel isabella ivan jack jacob james jan jane janet
   jason javier jean jeff jennifer jessica jim joao joe john jonathan jorge jose joseph joshua juan julia julie karen kate katherine
   kelly kenji kenneth kevin kim larry lars laura leo liam linda lisa luca lucas lucia lucy luis manuel marco margaret maria marie
   mario mark martin mary matthew mehmet mei melissa mia michael michelle miguel mike mohamed mohammed muhammad nancy natalia nicholas
   nicole nina noah olga oliver olivia omar pablo patricia patrick paul pedro peter philip pierre priya rachel rahul raj ravi rebecca
   richard robert roberto ronald ruth ryan sam samantha samuel sandra sara sarah scott sergei sharon simon sophia sophie stefan
   stephanie stephen steve steven susan thomas tim timothy tom tony victor walter wei william yuki yusuf zoe`.split(
    /\s+/,
  ),
);
