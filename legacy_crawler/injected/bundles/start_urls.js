// Generated from ../js by `npm run build`. Do not edit.
"use strict";var bundle=(()=>{var __defProp=Object.defineProperty;var __getOwnPropDesc=Object.getOwnPropertyDescriptor;var __getOwnPropNames=Object.getOwnPropertyNames;var __hasOwnProp=Object.prototype.hasOwnProperty;var __export=(target,all)=>{for(var name in all)__defProp(target,name,{get:all[name],enumerable:true})};
var __copyProps=(to,from,except,desc)=>{if(from&&typeof from==="object"||typeof from==="function"){for(let key of __getOwnPropNames(
from))if(!__hasOwnProp.call(to,key)&&key!==except)__defProp(to,key,{get:()=>from[key],enumerable:!(desc=
__getOwnPropDesc(from,key))||desc.enumerable})}return to};var __toCommonJS=mod=>__copyProps(__defProp({},"__esModule",{value:true}),mod);var start_urls_exports={};__export(start_urls_exports,{install:()=>install});var{parse:parseJson,stringify:stringifyJson}=JSON;var{defineProperty,getOwnPropertyDescriptor,assign}=Object;
var{apply,construct}=Reflect;var Native={Date,FormData,Map,Promise,Proxy,RegExp,Set,URL,WeakMap,WeakSet};
var globalEval=eval;var nativeConsole=console;var getEpochTime=Date.now;var dateToJson=Date.prototype.toJSON;var PROTOTYPES=[Date,Object,Array,String,Number,Boolean].map(type=>type.
prototype);function toJson(value){const overrides=[];for(const prototype of PROTOTYPES){const descriptor=getOwnPropertyDescriptor(
prototype,"toJSON");if(descriptor?.configurable&&descriptor.value!==dateToJson){overrides.push([prototype,
descriptor]);if(prototype===PROTOTYPES[0])prototype.toJSON=dateToJson;else delete prototype.toJSON}}
try{const json=stringifyJson(value)??"null";if(!json.includes("\\ud"))return json;return json.replace(
/\\(?:\\|ud[89a-f]..)/g,escape=>escape[1]==="u"?"\uFFFD":escape)}finally{for(const[prototype,descriptor]of overrides)
defineProperty(prototype,"toJSON",descriptor)}}var compiledRegexes=new Native.Map;function compileRegex(source,flags=""){const key=`${flags}/${source}`;
const compiled=compiledRegexes.get(key)??new Native.RegExp(source,flags);compiledRegexes.set(key,compiled);
return compiled}function hashText(text){let low=2166136261;let high=2654435769;for(let index=0;index<
text.length;index++){low=Math.imul(low^text.charCodeAt(index),16777619);high=Math.imul(high^low^high>>>
15,2246822507)}return[high,low].map(half=>(half>>>0).toString(16).padStart(8,"0")).join("")}function collapseWhitespace(text){
return(text??"").replace(/\s+/g," ").trim()}var UNSET=-1;var ASCII_COUNT=128;var asciiTables=new Native.Map;function buildAsciiTable(source){const regex=compileRegex(
source);const table=[];for(let code=0;code<ASCII_COUNT;code++)table.push(regex.test(String.fromCharCode(
code)));asciiTables.set(source,table);return table}var RegexMatcher=class{flags="g";global=true;lastIndex=0;#program;#text;#stepCount=0;#stepLimit=0;#slotIds=new Native.
Map;constructor(program,text){this.#program=program;this.#text=text}get hasExceededLimit(){return this.#stepCount>
this.#stepLimit}exec(){const{stepsPerCharacter,maxSteps,slotCount,groupIndexesByName}=this.#program;
const text=this.#text;if(this.lastIndex>text.length)return null;this.#stepLimit=Math.min(this.#stepCount+
stepsPerCharacter*(text.length+1),maxSteps);const slots=this.#runInstructions(0,this.lastIndex,Array(
slotCount).fill(UNSET));if(!slots||this.hasExceededLimit)return null;this.lastIndex=slots[1];const texts=[];
for(let slot=0;slot<slotCount;slot+=2)texts.push(this.#getGroupText(slots,slot));const namedTexts=Object.
entries(groupIndexesByName).map(([name,indexes])=>[name,indexes.map(index=>texts[index]).join("")]);
const groups=namedTexts.length?Object.fromEntries(namedTexts):void 0;return assign(texts,{index:slots[0],
groups})}#runInstructions(address,position,slots){const{instructions}=this.#program;const alternatives=[];
const visitedStates=new Native.Set;let hasConsumed=true;while(!this.hasExceededLimit){const instruction=instructions[address++];
const operand=instruction[1];let isMatching=true;switch(instruction[0]){case"character":isMatching=this.#testCharacter(
operand,instruction[2]<0?position-1:position);position+=instruction[2];hasConsumed=true;break;case"s\
plit":{this.#stepCount++;const row=this.#internSlots(slots)*(this.#text.length+1)+position;const state=(row*
instructions.length+address)*2+(hasConsumed?1:0);isMatching=!visitedStates.has(state);if(isMatching)
alternatives.push([instruction[2],position,slots,hasConsumed]);visitedStates.add(state);address=operand;
break}case"jump":address=operand;break;case"save":slots=slots.with(operand,position);break;case"clea\
r":slots=slots.slice().fill(UNSET,operand,instruction[2]);break;case"enter":hasConsumed=false;break;case"\
leave":isMatching=hasConsumed;break;case"assert":isMatching=this.#testAssertion(operand,position);break;case"\
lookaround":{const found=this.#runInstructions(address,position,slots);isMatching=!found===instruction[2];
slots=found??slots;address=operand;break}case"backreference":{const expected=this.#getGroupText(slots,
operand)??"";const start=instruction[2]<0?position-expected.length:position;const actual=this.#text.
slice(start,start+expected.length);isMatching=start>=0&&(instruction[3]?actual.toUpperCase()===expected.
toUpperCase():actual===expected);position+=instruction[2]*expected.length;hasConsumed||=!!expected;break}default:
return slots}if(isMatching)continue;const alternative=alternatives.pop();if(!alternative)break;[address,
position,slots,hasConsumed]=alternative}return null}#internSlots(slots){let id=0;for(const slot of this.#program.
referencedSlots){const key=id*(this.#text.length+2)+slots[slot]-UNSET;id=this.#slotIds.get(key)??this.#slotIds.
size+1;if(id>this.#slotIds.size)this.#slotIds.set(key,id)}return id}#testCharacter(source,index){if(index<
0||index>=this.#text.length)return false;const code=this.#text.charCodeAt(index);if(code>=ASCII_COUNT)
return compileRegex(source).test(this.#text[index]);return(asciiTables.get(source)??buildAsciiTable(
source))[code]}#testAssertion(source,position){if(source==="^")return position===0;if(source==="$")return position===
this.#text.length;const isWordBefore=this.#testCharacter("\\w",position-1);return isWordBefore!==this.#testCharacter(
"\\w",position)===(source==="\\b")}#getGroupText(slots,slot){const isUnset=slots[slot]===UNSET||slots[slot+
1]===UNSET;return isUnset?void 0:this.#text.slice(slots[slot],slots[slot+1])}};var MAX_QUOTED_URL_LENGTH=300;var replaceWithRegex=Native.RegExp.prototype[Symbol.replace];var programs=new Native.
WeakMap;function testPattern(pattern,url,onLimit){return runRegex(pattern,"",url,regex=>!!regex.exec(
url),onLimit)}function replacePattern(pattern,url,replacement,onLimit){const replaceAll=regex=>apply(
replaceWithRegex,regex,[url,replacement]);return runRegex(pattern,"g",url,replaceAll,onLimit)}function isWithinLimit({
maxCost,lengthExponent,repetitionCounts},url){let cost=(url.length+1)**lengthExponent;for(const[delimiterClass,
count]of repetitionCounts){const regex=compileRegex(delimiterClass,"g");regex.lastIndex=0;for(let row=1;cost<=
maxCost&&regex.test(url);row++)cost*=(row+count)/row}return cost<=maxCost}function runRegex(pattern,flags,url,operation,onLimit){
if(typeof pattern==="string")return operation(compileRegex(pattern,flags));if(pattern.nativeLimit&&isWithinLimit(
pattern.nativeLimit,url)){return operation(compileRegex(pattern.source,flags))}const program=programs.
get(pattern)??parseJson(pattern.program);programs.set(pattern,program);const matcher=new RegexMatcher(
program,url);const result=operation(matcher);if(matcher.hasExceededLimit){onLimit?.(`The pattern ${pattern.
name} backtracks too much on ${url.slice(0,MAX_QUOTED_URL_LENGTH)}, which counts as no match. Remove\
 its nested repetition or its backreference.`)}return result}var URL_PARTS=/^(https?):\/\/(?:[^/?#]*@)?([^/?#]*)([^?#]*)(?:\?([^#]*))?(?:#([^]*))?$/i;function isHttpUrl(url){
return URL_PARTS.test(url)&&Native.URL.canParse(url)}function resolveUrl(url,base){return Native.URL.
parse(url,base)?.href??""}function stripFragment(url){const hashIndex=url.indexOf("#");return hashIndex<
0?url:url.slice(0,hashIndex)}function getFragment(url){return url.slice(stripFragment(url).length+1)}function computeUniqueKey(url,{considerUrlFragment}){const parts=URL_PARTS.exec(url)??[];const scheme=parts[1].
toLowerCase();const defaultPort=scheme==="https"?/:443$/:/:80$/;const host=parts[2].trim().toLowerCase().
replace(defaultPort,"");const path=parts[3].trim().replace(/\/$/,"");const query=(parts[4]??"").trim().
split("&").filter(parameter=>parameter&&!parameter.startsWith("utm_")).sort().join("&");const fragment=considerUrlFragment?
(parts[5]??"").trim():"";return`${scheme}://${host}${path}${query&&"?"}${query}${fragment&&"#"}${fragment}`}
function isOtherPage(url,pageUrl,config){return!!url&&isHttpUrl(url)&&computeUniqueKey(url,config)!==
computeUniqueKey(pageUrl,config)}function matchPseudoUrls(url,{considerUrlFragment,purls},onLimit){const subject=considerUrlFragment?
url:stripFragment(url);let isMatch=false;for(let index=0;index<purls.length;index++){const purl=purls[index];
if(subject.startsWith(purl[0])&&testPattern(purl[1],subject,onLimit)){if(purl[2])return{isMatch:true,
label:purl[2]};isMatch=true}}return{isMatch,label:null}}function isAllowedClickRequest(url,{allowedClickRequests},onLimit){
return allowedClickRequests.some(pattern=>testPattern(pattern,stripFragment(url),onLimit))}function rewriteUrl(url,rewrites,onLimit){
let rewritten=rewrites.length?resolveUrl(url,url):url;for(const rewrite of rewrites){if(!rewrite.conditions.
every(pattern=>testPattern(pattern,rewritten,onLimit)))continue;if(rewrite.block)return null;for(const[
pattern,replacement]of rewrite.replacements){rewritten=replacePattern(pattern,rewritten,replacement,
onLimit)}rewritten=Native.URL.parse(rewritten)?.href??rewritten}return rewritten}var Channel=class{#events=[];#resolvePoll=null;#pendingCalls=new Native.Map;#lastCallId=0;#logLineCount=0;#maxLogLines;drainPrecedingEvents=()=>[];constructor(maxLogLines){
this.#maxLogLines=maxLogLines}get hasEvents(){return this.#events.length>0}sendEvent(event){if(!this.
hasEvents)this.scheduleFlush();this.#events.push(...this.drainPrecedingEvents(),event)}sendCall(call){
const callId=++this.#lastCallId;return new Native.Promise((resolve,reject)=>{this.#pendingCalls.set(
callId,{resolve,reject});this.sendEvent({...call,callId})})}settleCall({callId,result,error}){const call=this.#pendingCalls.
get(callId);this.#pendingCalls.delete(callId);if(error===void 0)call?.resolve(result);else call?.reject(
new Error(error))}sendLog(level,text){const excessCount=++this.#logLineCount-this.#maxLogLines;if(excessCount>
1)return;this.sendEvent({kind:"log",level,text:excessCount===1?"(the rest is left out)":text})}pollEvents(){
return new Native.Promise(resolve=>{this.#resolvePoll=resolve;this.scheduleFlush()})}async scheduleFlush(){
await null;if(!this.#resolvePoll||!this.hasEvents)return;this.#resolvePoll(toJson(this.#events.splice(
0)));this.#resolvePoll=null}};var HIDDEN="[hidden], [aria-hidden=true], dialog:not([open]), [style*='display:none' i], [style*='di\
splay: none' i]";function isDisplayed(input){const isRendered=input.ownerDocument===document;return isRendered?
input.checkVisibility({visibilityProperty:true}):!input.closest(HIDDEN)}function hasPasswordField(root){
for(const input of root.querySelectorAll("input[type=password i]")){if(isDisplayed(input))return true}
for(const{shadowRoot}of root.querySelectorAll("*")){if(shadowRoot&&hasPasswordField(shadowRoot))return true}
return false}var MAX_ERRORS=5;var MAX_SCRIPTS=5;var MAX_URL_LENGTH=300;function getScriptName(url){return url.replace(
/[?#].*/s,"").slice(0,MAX_URL_LENGTH)}function formatScript([url,reason]){return`The script ${getScriptName(
url)} failed to load${reason&&` (${reason})`}`}var TimeoutCauses=class{#errors=new Native.Set;#scripts=new Native.
Map;addError(error){const message=`Uncaught ${error}`;if(this.#errors.has(message)||this.#errors.size>=
MAX_ERRORS)return null;this.#errors.add(message);return message}addScript(script){const name=getScriptName(
script[0]);if(this.#scripts.has(name)||this.#scripts.size>=MAX_SCRIPTS)return null;const message=formatScript(
script);this.#scripts.set(name,message);return message}listMessages(){return[...this.#errors,...this.#scripts.
values()]}};var nativeSetTimeout=setTimeout.bind(globalThis);var nativeClearTimeout=clearTimeout.bind(globalThis);
var getMonotonicTime=performance.now.bind(performance);var originals=new Native.WeakMap;var getOriginal=originals.get.bind(originals);var setOriginal=originals.
set.bind(originals);function defineLazyProperty(target,key,compute){const setValue=value=>{defineProperty(target,key,{value,
writable:true,enumerable:true,configurable:true});return value};defineProperty(target,key,{get:()=>setValue(
compute()),set:setValue,enumerable:true,configurable:true})}var MAX_ERROR_LENGTH=2e3;var MAX_LOG_LINE_LENGTH=1e4;var TASK_POSITION=/\btask(\d*):\/\/(\S+?:\d+):\d+/;
var functionFactories=new Native.Map;function compileFunction(source,scope,copyIndex=0){const factories=functionFactories.
get(source)??[];functionFactories.set(source,factories);factories[copyIndex]??=globalEval(source.replace(
"sourceURL=task:",`sourceURL=task${copyIndex||""}:`));return factories[copyIndex](scope)}function formatPosition(stack){const position=TASK_POSITION.exec(stack);return position?` (at ${decodeURI(
position[2])})`:""}function formatError(error){try{const isPlainObject=typeof error==="object"&&error!==
null&&!("message"in error);const text=isPlainObject?toJson(error):`${error}`;const message=text==="[\
object Object]"?`${error.message}`:text;return message.slice(0,MAX_ERROR_LENGTH)+formatPosition(error?.
stack??"")}catch{return"an exception that cannot be converted to a string"}}function formatValue(value){
if(value instanceof Error)return formatError(value);try{return typeof value==="object"?toJson(value):
`${value}`}catch{return`[${typeof value}]`}}function createConsole(writeLine){const shim=Object.create(
nativeConsole);for(const level of["log","info","debug","warn","error","dir","table","trace"]){shim[level]=
(...values)=>writeLine(level,values.map(formatValue).join(" ").slice(0,MAX_LOG_LINE_LENGTH))}return shim}
function createLibraries({jQuery,underscore},pageWindow,onScriptRequest){const instances={};if(jQuery){
defineLazyProperty(instances,"jQuery",()=>{const module={exports:{}};jQuery(module,pageWindow,{parse:parseJson});
module.exports.ajaxPrefilter("script",(...[options,,request])=>onScriptRequest(options,request));return module.
exports})}if(underscore){defineLazyProperty(instances,"underscoreJs",()=>{const module={exports:{}};
underscore(module,module.exports);return module.exports})}return instances}function createContext(libraries,requestJson,customDataJson){
const context={};defineLazyProperty(context,"request",()=>parseJson(requestJson));defineLazyProperty(
context,"customData",()=>parseJson(customDataJson));for(const key of["jQuery","underscoreJs"]){if(key in
libraries)defineLazyProperty(context,key,()=>libraries[key])}return context}var LINKS="a[href], area[href]";var CONTROLS="a, button, summary, [onclick], [role=button], [role=li\
nk], [role=tab]";var INPUT_BUTTONS="input[type=button i], input[type=submit i], input[type=image i]";
var DISABLED=":disabled, [aria-disabled=true]";function isXPath(selector){return/^[/(]/.test(selector)}
function queryElements(selector,page){if(!isXPath(selector))return[...page.querySelectorAll(selector)];
const nodes=page.evaluate(selector,page,null,XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);const elements=[];
for(let index=0;index<nodes.snapshotLength;index++){const node=nodes.snapshotItem(index);elements.push(
node.tagName?node:node.ownerElement??node.parentElement)}return elements.filter(Boolean)}function getLinkText(element){
const text=element.localName==="input"?element.value:element.textContent;const image=element.hasAttribute(
"alt")?element:element.querySelector("[alt]");return collapseWhitespace(text)||collapseWhitespace(image?.
getAttribute("alt"))}function getHref(element){const{href}=element;if(typeof href==="string")return href||
null;const attribute=element.getAttribute("href")??href?.baseVal;return attribute?resolveUrl(attribute,
element.baseURI):null}function getEnclosingHref(element){return getHref(element.closest(LINKS)??element)}
function findOnclickUrl(element){const code=element.getAttribute("onclick")??"";const navigation=/(?:location(?:\.href\s*=|\s*=|\.(?:assign|replace)\s*\()|(?:window\.|(?<![.\w]))open\s*\()\s*(['"`])(.*?)\1/;
const urlLike=/^(?:https?:\/\/|\.{0,2}\/|\?\w)\S*$|^[\w-]+(?:\/|\.[a-z]{2,5}(?:$|[?#]))\S*$/i;const literals=[
...code.matchAll(/(['"`])((?:\\.|(?!\1)[^\\])*)\1/g)].map(match=>match[2]);const unescapeLiteral=text=>text.
replace(/\\(.)/g,"$1");const url=navigation.exec(code)?.[2]??literals.find(text=>urlLike.test(unescapeLiteral(
text)));return url?resolveUrl(unescapeLiteral(url),element.baseURI):null}function getClosestElement(node){if(node instanceof Element)return node;return node.parentNode instanceof
ShadowRoot?node.parentNode.host:node.parentElement}function isVisible(node){let element=getClosestElement(
node);while(element&&!element.checkVisibility()&&getComputedStyle(element).display==="contents")element=
element.parentElement;return!!element?.checkVisibility({visibilityProperty:true})}function isClickable(element){
if(element.closest(DISABLED)||getComputedStyle(element).pointerEvents==="none")return false;return element.
localName==="area"||isVisible(element)}var SUBMIT_TYPES=/^(?:submit|image)$/;function getFormAttribute(form,submitter,name){const formValue=apply(Element.prototype.getAttribute,
form,[name]);return(submitter?.getAttribute(`form${name}`)??formValue??"").trim()}function getTargetUrl(element){const href=getEnclosingHref(element);const button=element.closest("bu\
tton, input");if(href||!button?.form||!SUBMIT_TYPES.test(button.type))return href;return resolveUrl(
getFormAttribute(button.form,button,"action"),element.baseURI)}function isWritingForm({type,method,url,methodOverride,element}){if(type!=="FormSubmitted"||method!==
"POST")return false;if(/^(?:delete|put|patch)$/i.test(methodOverride??""))return true;const link=element?.
closest(LINKS);return!!link&&/^[^#]/.test(link.getAttribute("href")??"")&&getHref(link)===url}var SkipReason={URL_TOO_LONG:"URL_TOO_LONG",NOT_HTTP:"NOT_HTTP",WRITING_FORM:"WRITING_FORM",BLOCKED_BY_REWRITE:"\
BLOCKED_BY_REWRITE",SKIP_RULE:"SKIP_RULE",NO_MATCHING_PSEUDO_URL:"NO_MATCHING_PSEUDO_URL",NO_MATCHING_RULE:"\
NO_MATCHING_RULE",DROPPED_BY_INTERCEPT_REQUEST:"DROPPED_BY_INTERCEPT_REQUEST",DROPPED_BY_URL_TRANSFORMATION:"\
DROPPED_BY_URL_TRANSFORMATION",DUPLICATE_POST:"DUPLICATE_POST",DUPLICATE_FRAGMENT:"DUPLICATE_FRAGMEN\
T"};var MAX_CONTROL_TEXT_LENGTH=300;var FOLLOW_KEYS=["followText","followUrl","followInternal","followEx\
ternal"];var SKIP_KEYS=["skipText","skipUrl"];var LevelRules=class{matchedRuleNames=new Native.Set;#visit;#followRules;#skipRules;#linkSelector;#pageSite;constructor(level,visit){
this.level=level;this.positionRules=level.rules.filter(({key})=>key==="positions");this.#visit=visit;
this.#followRules=level.rules.filter(({key})=>FOLLOW_KEYS.includes(key));this.#skipRules=level.rules.
filter(({key})=>SKIP_KEYS.includes(key));this.#linkSelector=level.urlFromOnclick?`${LINKS}, [onclick\
]`:LINKS}enableSkipRules(){this.#visit.linkFilter.matchSkipRule=({element,url,clickIndex})=>element&&
!clickIndex?this.matchSkipRule(element,url):null}findSkipRule(element){if(!this.#skipRules.length)return null;
const control=element.closest(CONTROLS)??element;const url=this.level.urlFromOnclick&&findOnclickUrl(
control)||getTargetUrl(element);const rewrittenUrl=url&&(rewriteUrl(url,this.#visit.config.rewrites)??
url);return this.matchSkipRule(element,rewrittenUrl)??this.matchSkipRule(control,null)}matchSkipRule(element,url){
return this.#matchRules(this.#skipRules,element,url)}matchFollowRule(element,url){return this.#matchRules(
this.#followRules,element,url)}findMatches(){const{config,linkFilter,window:window2}=this.#visit;const candidates=new Native.
Map;for(const rule of this.positionRules){for(const element of this.findLinksAt(rule.pattern)){this.
matchedRuleNames.add(rule.name);if(!candidates.has(element))candidates.set(element,rule.name)}}const needsAllLinks=this.#followRules.
length>0||config.reportsLinkDecisions;const links=needsAllLinks?window2.document.querySelectorAll(this.#linkSelector):
[];for(const element of[...links,...this.#findControlsByText()]){if(!candidates.has(element))candidates.
set(element,null)}const matches=[];candidates.forEach((positionRule,element)=>{const url=this.#getTransformedUrl(
element);const link={type:"FoundLink",url:url??getHref(element)??"",element};if(url===void 0)return linkFilter.
rejectLink(link,SkipReason.DROPPED_BY_URL_TRANSFORMATION);const followRule=this.matchFollowRule(element,
url);const rule=positionRule??followRule;if(rule)matches.push({element,url,rule});else if(!config.clickableElementsSelector)
linkFilter.rejectLink(link,SkipReason.NO_MATCHING_RULE)});return matches}findClickTargets(){const{config,
window:window2}=this.#visit;const isLink=({element})=>isOtherPage(getHref(element),window2.location.
href,config);const matches=this.findMatches();const controls=matches.filter(match=>!isLink(match)&&isClickable(
match.element));return[...matches.filter(isLink),...controls]}addLink({element,url,rule}){const{label}=this.#visit.
parameters;this.#visit.addLink({type:"FoundLink",url:url??"",element,selectedBy:rule,label})}findLinksAt(position){
const{simulateClick}=this.level;const selector=simulateClick?`${LINKS}, ${CONTROLS}, ${INPUT_BUTTONS}`:
this.#linkSelector;return queryElements(position,this.#visit.window.document).flatMap(element=>{const links=element.
matches(selector)?[element]:[...element.querySelectorAll(selector)];if(links.length)return links;const ancestor=simulateClick?
element.closest("a, button")??element:element.closest(selector);return ancestor?[ancestor]:[]})}#findControlsByText(){
const textRules=this.#followRules.filter(({key})=>key==="followText");if(!this.level.simulateClick||
!textRules.length)return[];const elements=this.#visit.window.document.querySelectorAll("body *:not(s\
cript, style, option)");const matching=[...elements].filter(element=>(element.textContent??"").length<=
MAX_CONTROL_TEXT_LENGTH&&(element.matches(`${CONTROLS}, ${INPUT_BUTTONS}`)||!element.closest("a, but\
ton"))&&(element.localName!=="input"||element.matches(INPUT_BUTTONS))&&textRules.some(rule=>this.#testRule(
rule,element,null)));return matching.filter((element,index)=>!element.contains(matching[index+1]??null)&&
!element.querySelector(CONTROLS))}#getTransformedUrl(element){const{urlFromOnclick,urlTransformation}=this.
level;const url=urlFromOnclick&&findOnclickUrl(element)||getHref(element);if(!url||!urlTransformation)
return url;try{const transformed=compileFunction(urlTransformation,this.#visit.scope)(url,element);return transformed?
resolveUrl(`${transformed}`,element.baseURI):void 0}catch(error){this.#visit.linkFilter.recordFunctionError(
`urlTransformation failed: ${formatError(error)}`);return url}}#matchRules(rules,element,url){const matching=rules.
filter(rule=>this.#testRule(rule,element,url));for(const rule of matching)this.matchedRuleNames.add(
rule.name);return matching[0]?.name??null}#testRule({key,pattern},element,url){if(key.endsWith("Text"))
return compileRegex(pattern,"is").test(getLinkText(element));if(!url)return false;if(key.endsWith("U\
rl"))return[url,decodeUrl(url)].some(text=>compileRegex(pattern,"is").test(text));this.#pageSite??=getSite(
this.#visit.window.location.href);return isHttpUrl(url)&&getSite(url)===this.#pageSite===(key==="fol\
lowInternal")}};function getSite(url){return Native.URL.parse(url)?.hostname.replace(/^www\./,"")}function decodeUrl(url){
try{return decodeURI(url)}catch{return url}}var MAX_UNMATCHED_SAMPLES=50;var MAX_FUNCTION_ERRORS=5;var ROUTE_FRAGMENT=/^!.|[/=]./;var LinkFilter=class{matchSkipRule=()=>null;errors=new Native.
Set;passwordNames=new Native.Set;isReadOnly=false;#config;#context;#interceptRequest;#onPatternLimit=message=>this.
recordFunctionError(message);#acceptedLinks=new Native.Map;#skips=new Native.Map;#urlAnalyses=new Native.
Map;#decisions=[];#duplicatePostCount=0;#fragments=new Native.Map;#duplicateFragmentUrls=new Native.
Set;#requestedAt;#depth;#referrer;constructor(config,context,scope){this.#config=config;this.#context=
context;this.#interceptRequest=config.interceptRequest&&compileFunction(config.interceptRequest,scope)}filterLink(candidate){
const config=this.#config;if(candidate.passwords&&candidate.method!=="POST"){for(const[before]of candidate.
passwords)this.passwordNames.add(before.slice(1,-1))}const originalUrl=candidate.url.trim();if(originalUrl.
length>config.limits.maxUrlLength)return this.rejectLink(candidate,SkipReason.URL_TOO_LONG);if(!this.#analyzeUrl(
originalUrl))return this.rejectLink(candidate,SkipReason.NOT_HTTP);if(this.isReadOnly&&isWritingForm(
candidate)&&!isAllowedClickRequest(originalUrl,config,this.#onPatternLimit)){return this.rejectLink(
candidate,SkipReason.WRITING_FORM)}const url=candidate.clickIndex?originalUrl:rewriteUrl(originalUrl,
config.rewrites,this.#onPatternLimit);const analysis=url===null?null:this.#analyzeUrl(url);if(url===
null||!analysis)return this.rejectLink(candidate,SkipReason.BLOCKED_BY_REWRITE);const skipRule=this.
matchSkipRule({...candidate,url});const willLoad=!skipRule&&(analysis.isMatch||!!candidate.selectedBy);
if(willLoad||this.#interceptRequest){const uniqueKey=toOptionalString(candidate.uniqueKey)||analysis.
uniqueKey;const label=candidate.label||analysis.label;const proposed=normalizeRequest({...candidate,
url,uniqueKey,label},config);const request=this.#callInterceptRequest(proposed,candidate,willLoad);if(request)
return this.#acceptLink(candidate,request)}if(willLoad)return this.rejectLink(candidate,SkipReason.DROPPED_BY_INTERCEPT_REQUEST);
if(skipRule)return this.rejectLink(candidate,SkipReason.SKIP_RULE,skipRule);return this.rejectLink(candidate,
SkipReason.NO_MATCHING_PSEUDO_URL)}rejectLink(candidate,reason,rule){const skip={reason,rule};this.#skips.
set(candidate.url,skip);this.recordDecision(candidate,null,skip);return null}isRejected(url){return this.#skips.
has(url)}recordFunctionError(message){if(this.errors.size<MAX_FUNCTION_ERRORS)this.errors.add(message)}setPageResult(json){
if(!this.#interceptRequest)return;this.#context.request.pageFunctionResult=parseJson(json);this.#referrer=
void 0}recordDecision(candidate,request,skip){if(!this.#config.reportsLinkDecisions)return;this.#decisions.
push({url:(request??candidate).url.slice(0,2e3),text:candidate.element?getLinkText(candidate.element).
slice(0,200):"",type:candidate.type,method:request?.method??`${candidate.method??"GET"}`,label:request?.
label??null,uniqueKey:request?.uniqueKey??null,bodyHash:request?.postData?hashText(request.postData+
request.uniqueKey):null,selectedBy:candidate.selectedBy,skip})}drainReport(){const skipCounts=new Native.
Map;const countSkip=(skip,count)=>{const key=skip.rule??skip.reason;const entry=skipCounts.get(key);
if(entry)entry.count+=count;else if(count)skipCounts.set(key,{...skip,count})};countSkip({reason:SkipReason.
DUPLICATE_POST},this.#duplicatePostCount);countSkip({reason:SkipReason.DUPLICATE_FRAGMENT},this.#duplicateFragmentUrls.
size);const unmatched=[];this.#skips.forEach((skip,url)=>{countSkip(skip,1);if(skip.reason===SkipReason.
NO_MATCHING_PSEUDO_URL&&unmatched.length<MAX_UNMATCHED_SAMPLES){unmatched.push(url.slice(0,300))}});
const links=[...this.#acceptedLinks.values()].map(omitDefaults);this.#acceptedLinks.clear();this.#skips.
clear();this.#fragments.clear();this.#duplicateFragmentUrls.clear();this.#duplicatePostCount=0;return{
links,skips:[...skipCounts.values()],unmatched:links.length?[]:unmatched,linkDecisions:this.#decisions.
splice(0),errors:[...this.errors],passwordNames:[...this.passwordNames]}}#analyzeUrl(url){let analysis=this.#urlAnalyses.
get(url);if(analysis===void 0){analysis=isHttpUrl(url)?{...matchPseudoUrls(url,this.#config,this.#onPatternLimit),
uniqueKey:computeUniqueKey(url,this.#config)}:null;this.#urlAnalyses.set(url,analysis)}return analysis}#callInterceptRequest(proposed,candidate,willLoad){
if(!this.#interceptRequest)return proposed;const isStartUrl=candidate.type==="StartUrl";const page=this.#context.
request;const newRequest={id:null,...proposed,interceptRequestData:proposed.interceptRequestData&&parseJson(
proposed.interceptRequestData),requestedAt:this.#requestedAt??=new Native.Date().toISOString(),type:candidate.
type,isMainFrame:candidate.isMainFrame??true,willLoad,depth:isStartUrl?0:this.#depth??=page.depth+1,
referrerId:isStartUrl?null:page.id,referrer:isStartUrl?null:this.#referrer??={...page,referrer:void 0}};
this.#context.clickedElement=candidate.element??null;try{const returned=apply(this.#interceptRequest,
void 0,[this.#context,newRequest]);if(returned===null||returned===void 0)return null;if(typeof returned!==
"object"||typeof returned.then==="function"){throw`it returned a ${returned.then?"promise":typeof returned}\
, not a request or null`}if(returned.url!==proposed.url&&!isHttpUrl(`${returned.url}`.trim())){throw`\
it returned an invalid url: ${returned.url}`}return returned.willLoad??willLoad?normalizeRequest(returned,
this.#config):null}catch(error){const message=`interceptRequest failed: ${formatError(error)}`;if(isStartUrl)
return{...proposed,error:message};this.recordFunctionError(message);return willLoad?proposed:null}}#isDuplicateRoute({
element},{url,uniqueKey,method},fragment){if(this.#config.considerUrlFragment||method!=="GET")return false;
if(uniqueKey!==computeUniqueKey(url,this.#config))return false;const page=this.#context.request;const isRoute=ROUTE_FRAGMENT.
test(fragment);if(uniqueKey!==page.uniqueKey){return isRoute&&this.#acceptedLinks.has(uniqueKey)&&this.#fragments.
get(uniqueKey)!==fragment}if(fragment===getFragment(page.url))return false;return isRoute||!!element&&
isMissingScrollTarget(fragment,element.ownerDocument)}#acceptLink(candidate,request){const{considerUrlFragment,
limits}=this.#config;const fragment=getFragment(request.url);if(fragment&&this.#isDuplicateRoute(candidate,
request,fragment)){this.#duplicateFragmentUrls.add(request.url);this.recordDecision(candidate,request,
{reason:SkipReason.DUPLICATE_FRAGMENT});return null}const existing=this.#acceptedLinks.get(request.uniqueKey);
this.recordDecision(candidate,request,null);if(existing){if(candidate.supersedesFoundLink&&existing.
type==="FoundLink")existing.type=candidate.type;if(request.method==="POST"&&request.postData!==existing.
postData)this.#duplicatePostCount++;return null}if(this.#acceptedLinks.size>=limits.maxLinks){this.errors.
add(`The page has over ${limits.maxLinks} links; the rest were left out`);return null}const hasOriginalUrl=request.
url===candidate.url;const isElementUrl=candidate.element&&!candidate.clickIndex&&hasOriginalUrl;const link=assign(
request,{url:isElementUrl&&!considerUrlFragment?stripFragment(request.url):request.url,type:candidate.
type,isMainFrame:candidate.isMainFrame,passwords:candidate.passwords,clickIndex:hasOriginalUrl?candidate.
clickIndex:void 0,isAutomatic:candidate.type==="Other"&&!candidate.element});this.#acceptedLinks.set(
link.uniqueKey,link);if(fragment)this.#fragments.set(link.uniqueKey,fragment);return link}};function isMissingScrollTarget(fragment,document2){
if(!/^(?!top$)[\w-]{2,}$/i.test(fragment))return false;return!document2.getElementById(fragment)&&!document2.
getElementsByName(fragment).length}function toOptionalString(value){return value===void 0||value===null?
null:`${value}`}function normalizeRequest(request,config){const url=`${request.url}`.trim();const isPost=`${request.
method}`.toUpperCase()==="POST";const body=request.postData;const data=request.interceptRequestData;
return{url,uniqueKey:toOptionalString(request.uniqueKey)||computeUniqueKey(url,config),label:toOptionalString(
request.label)||null,method:isPost?"POST":"GET",postData:isPost?body?.constructor===Object?toJson(body):
toOptionalString(body):null,contentType:isPost?toOptionalString(request.contentType)||null:null,queuePosition:`${request.
queuePosition}`.toUpperCase()==="FIRST"?"FIRST":"LAST",interceptRequestData:data===void 0||data===null?
null:toJson(data)}}function omitDefaults(link){return{url:link.url,type:link.type,uniqueKey:link.uniqueKey===
link.url?void 0:link.uniqueKey,label:link.label??void 0,method:link.method==="GET"?void 0:link.method,
postData:link.postData??void 0,contentType:link.contentType??void 0,queuePosition:link.queuePosition===
"LAST"?void 0:link.queuePosition,interceptRequestData:link.interceptRequestData??void 0,isMainFrame:link.
isMainFrame===false?false:void 0,passwords:link.passwords,clickIndex:link.clickIndex,isAutomatic:link.
isAutomatic||void 0,error:link.error}}var ROBOTS_TAGS="meta[name=robots i], meta[name=legacy-crawler i]";var NOFOLLOW=/(?:^|[\s,])(?:nofollow|none)(?:$|[\s,])/i;
var REFRESH=/^\s*(\d+)[\d.]*[\s;,]+(?:url\s*=\s*)?(['"]?)(.+?)\2\s*$/i;var encodeUtf8=TextEncoder.prototype.
encode.bind(new TextEncoder);var MAX_BYTES_PER_CODE_UNIT=3;var Visit=class{skipsLinks=false;skipsOutput=false;hasResult=false;hasEnded=false;snapshotCount=0;startedAt=getEpochTime();timerId=0;onResult=()=>{};listFailedResources=()=>[];listFailedScripts=()=>[];timeoutCauses=new TimeoutCauses;copyIndex=0;#hasPasswordField=false;#survey;constructor(config,parameters,pageWindow,scope=Object.
create(null)){this.config=config;this.parameters=parameters;this.window=pageWindow;this.channel=new Channel(
config.limits.maxLogLines);this.scope=scope;scope.console=createConsole((level2,text)=>this.channel.
sendLog(level2,text));this.libraries=createLibraries(config.libraries,pageWindow,(options,request)=>this.
observeScriptRequest(options,request));this.linkFilter=new LinkFilter(config,this.createBaseContext(),
scope);this.linkFilter.passwordNames=new Native.Set(parameters.passwordNames);const level=parameters.
level===null?null:config.levels[parameters.level];this.rules=level&&new LevelRules(level,this)}addLink(candidate){
return this.hasEnded?null:this.linkFilter.filterLink(candidate)}runPageFunction(runWorkers){this.#hasPasswordField=
this.#isRedirected()&&hasPasswordField(this.window.document);this.startedAt=getEpochTime();this.startTimeout();
let willFinishLater=false;const context=this.createPageContext(()=>willFinishLater=true);const onReturn=value=>willFinishLater||
this.reportResult(value);const onError=error=>this.reportError(`${runWorkers?"A worker":"The page fu\
nction"} failed: ${formatError(error)}`);try{const source=this.config.pageFunction;const pageFunction=source&&
compileFunction(source,this.scope,this.copyIndex);const returned=runWorkers?runWorkers():pageFunction?
pageFunction(context):null;if(typeof returned?.then==="function")returned.then(onReturn,onError);else
onReturn(returned)}catch(error){onError(error)}}#isRedirected(){const{url,loadedUrl}=parseJson(this.
parameters.request);return isOtherPage(loadedUrl,url,this.config)}startTimeout(){const{timeout}=this.
parameters;nativeClearTimeout(this.timerId);if(timeout)this.timerId=nativeSetTimeout(()=>this.reportTimeout(),
timeout)}formatTimeoutError(){const subject=this.config.hasWorkers?"A worker":"The page function";return`${subject}\
 did not finish within pageFunctionTimeout (${this.parameters.timeout} ms)`}reportTimeout(error=this.
formatTimeoutError()){for(const script of this.listFailedScripts())this.timeoutCauses.addScript(script);
this.reportError([error,...this.timeoutCauses.listMessages()].join(". "))}reportUncaughtError(error){
const message=!this.hasResult&&this.timeoutCauses.addError(error);if(message)this.channel.sendLog("e\
rror",message)}reportFailedScript(reference,reason){const url=resolveUrl(reference,this.window.document.
baseURI);const message=!this.hasResult&&this.timeoutCauses.addScript([url,reason]);if(message)this.channel.
sendLog("warn",message)}observeScriptRequest({url,crossDomain},request){request.fail((...[,cause,error])=>{
const status=request.status&&!crossDomain?`status ${request.status}`:"";if(cause==="abort")return;this.
reportFailedScript(url,cause==="parsererror"?formatError(error):status)})}createBaseContext(){return createContext(
this.libraries,this.parameters.request,this.config.customData)}createPageContext(willFinishLater){return assign(
this.createBaseContext(),{stats:this.parameters.stats,actorRunId:this.config.runId,actorTaskId:this.
config.taskId,willFinishLater:()=>void willFinishLater(),finish:result=>this.reportResult(result),skipLinks:()=>void(this.
skipsLinks=true),skipOutput:()=>void(this.skipsOutput=true),saveSnapshot:title=>this.saveSnapshot(title),
saveCookies:cookies=>this.channel.sendEvent({kind:"cookies",cookies:toJson(cookies)}),enqueuePage:(...args)=>this.
enqueuePage(args)})}enqueuePage([first,method,postData,contentType]){const isUrl=typeof first==="str\
ing"||first instanceof Native.URL;const request=isUrl?{url:first,method,postData,contentType}:first??
{};this.addLink({type:"UserEnqueued",selectedBy:"enqueuePage",url:`${request.url??""}`,uniqueKey:request.
uniqueKey,label:request.label,method:request.method,postData:request.postData,contentType:request.contentType,
queuePosition:request.queuePosition,interceptRequestData:request.interceptRequestData})}saveSnapshot(title){
const{maxSnapshots}=this.config.limits;if(++this.snapshotCount>maxSnapshots){if(this.snapshotCount===
maxSnapshots+1)this.channel.sendLog("warn",`A page keeps only its first ${maxSnapshots} snapshots.`);
return}const name=`${title??""}`.slice(0,200);this.channel.sendEvent({kind:"snapshot",name,html:this.
serializeDocument()})}serializeDocument(){const{doctype,documentElement}=this.window.document;return(doctype?
`<!DOCTYPE ${doctype.name}>`:"")+(documentElement?.outerHTML??"")}reportResult(result){if(this.hasResult)
return;let json;try{json=toJson(result)}catch(error){return this.reportError(`The result cannot be s\
tored as JSON: ${formatError(error)}`)}const{maxResultBytes}=this.config.limits;const mayExceedLimit=json.
length*MAX_BYTES_PER_CODE_UNIT>maxResultBytes;if(mayExceedLimit&&encodeUtf8(json).length>maxResultBytes){
return this.reportError(`The result is over the limit of ${maxResultBytes/2**20} MB`)}this.sendResult(
json,null)}reportError(error){this.sendResult("null",error)}sendResult(json,error){if(this.hasResult)
return;this.hasResult=true;nativeClearTimeout(this.timerId);this.onResult();this.linkFilter.setPageResult(
json);this.channel.sendEvent({kind:"result",json,error,skipsOutput:this.skipsOutput&&!error,startedAt:this.
startedAt,finishedAt:getEpochTime(),html:this.parameters.includesHtml?this.serializeDocument():void 0,
hasPasswordField:this.#hasPasswordField,failedResources:this.listFailedResources()})}get mayFollowLinks(){
return this.parameters.isBelowMaxDepth&&!this.skipsLinks&&!this.hasNofollow}get followRules(){return this.
parameters.mayFollowRules?this.rules:null}get hasNofollow(){if(!this.config.obeysRobots)return false;
const tags=[...this.window.document.querySelectorAll(ROBOTS_TAGS)];return this.parameters.nofollow||
tags.some(tag=>NOFOLLOW.test(tag.getAttribute("content")??""))}findClickableElements(){const selector=this.
config.clickableElementsSelector;return selector?[...this.window.document.querySelectorAll(selector)]:
[]}surveyLinks(pendingRequestCount=0,resourceErrorStatus=0){if(!this.parameters.isStartPage&&!this.config.
reportsLinkDecisions)return;const{document:document2}=this.window;const anchors=[...document2.querySelectorAll(
LINKS)];this.#survey??={anchorCount:anchors.filter(anchor=>isHttpUrl(getHref(anchor)??"")).length,clickableCount:this.
findClickableElements().length,pendingRequestCount,resourceErrorStatus,hasScripts:!!document2.querySelector(
"script:not([type*=json i])"),skipsLinks:this.skipsLinks}}findSkipRule(element){return this.rules?.findSkipRule(
element)??null}rejectIfSkipped(element){const rule=this.findSkipRule(element);if(!rule)return false;
const href=getHref(element);const url=href??getTargetUrl(element)??this.window.location.href;if(href)
this.addLink({type:"FoundLink",url,element});else this.linkFilter.rejectLink({type:"LinkClicked",url,
element},SkipReason.SKIP_RULE,rule);return true}addRefreshLink(maxDelaySeconds=0){const{document:document2}=this.
window;const tag=document2.querySelector("meta[http-equiv=refresh i]");const parts=REFRESH.exec(tag?.
getAttribute("content")??this.parameters.refresh);if(parts&&+parts[1]<=maxDelaySeconds){this.addLink(
{type:"Other",url:resolveUrl(parts[3],document2.baseURI)})}}endVisit(extraFields){if(this.hasEnded)return;
this.hasEnded=true;this.channel.sendEvent({kind:"links",...this.linkFilter.drainReport(),nofollow:this.
parameters.isBelowMaxDepth&&!this.skipsLinks&&this.hasNofollow,rules:[...this.rules?.matchedRuleNames??
[]],survey:this.#survey,failedResources:this.listFailedResources(),...extraFields})}};function install(config){const firstBodies=new Map;let visit;function filterStartUrls(parameters,startUrls){
visit??=new Visit(config,parameters,window);for(const[url,label,postData]of startUrls){const key=computeUniqueKey(
url,config);const body=toJson(postData);if(!firstBodies.has(key))firstBodies.set(key,body);const uniqueKey=firstBodies.
get(key)===body?key:`${key}#${hashText(body)}`;const method=postData===null?"GET":"POST";visit.addLink(
{type:"StartUrl",selectedBy:"startUrls",url,label,method,postData,uniqueKey})}visit.channel.sendEvent(
{kind:"links",...visit.linkFilter.drainReport()});return visit.channel.pollEvents()}function filterEnqueuedRequests(parameters,requests){
const source=new Visit(config,parameters,window);for(const request of requests){source.enqueuePage([
request]);source.channel.sendEvent({kind:"links",...source.linkFilter.drainReport()})}return source.
channel.pollEvents()}return{filterStartUrls,filterEnqueuedRequests}}return __toCommonJS(start_urls_exports);})();
