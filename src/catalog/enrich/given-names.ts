/** Common given names in several languages. Those that are also everyday words or well-known places are left out. */
export const GIVEN_NAMES: ReadonlySet<string> = new Set(
  `aaron abdul adam ahmad ahmed aisha alan albert alejandro alex alexander ali alice amanda amit amy ana andrea andreas andrew
   angela ann anna anne anthony antonio arjun ashley barbara ben benjamin betty bob brandon brenda brian brittany bruce camille
   carl carlos carmen carol catherine charles chiara chloe chris christina christine christopher claire claudia cynthia dan daniel
   danielle dave david deborah dennis diana diane diego dmitri donald donna douglas dwayne edward elena elizabeth emily emma eric
   erik ethan eva eve fatima fernando francesca francesco francisco francois frank fred gabriel gary george giovanni giulia
   giuseppe greg gregory guilherme hannah hans harry hassan heather helen henry hiroshi ian ibrahim igor isabel isabella ivan jack
   jacob jacques james jan jane janet jason javier jean jeff jeffrey jennifer jeremy jessica jim joao joe john jonathan joost jorge
   jose joseph joshua juan julia julie jurgen justin karen kate katherine kayla keith kelly kenji kenneth kevin kim kimberly klaus
   kyle larry lars laura lauren leo liam linda lisa luca lucas lucia lucy luis manuel marco margaret maria marie mario mark martin
   mary matteo matthew megan mehmet mei melissa mia michael michelle miguel mike mohamed mohammed monika muhammad nancy natalia
   nathalie nathan nicholas nicole nina noah olga oliver olivia omar pablo pamela patricia patrick paul pedro peter petra philip
   pierre pieter priya rachel rahul raj ravi raymond rebecca richard robert roberto ronald ruth ryan sabine sam samantha samuel
   sandra sanne sara sarah scott sergei sharon simon sophia sophie stefan stephanie stephen steve steven susan sylvie thiago thomas
   tiffany tim timothy tom tony tyler ursula uwe victor walter wei william wolfgang yuki yusuf zachary zoe`.split(
    /\s+/,
  ),
);
